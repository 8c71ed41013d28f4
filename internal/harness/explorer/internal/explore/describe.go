package explore

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/hookvet/hookvet/scenarios"
)

// Describe readies a story that broke a rule for a file of its own: it gets a
// name, an about and tags that tell what happens, and loses needless labels.
// The name ends in a digest of the story, so two finds never share a file.
func Describe(s scenarios.Scenario, rule string) scenarios.Scenario {
	s = withoutNeedlessLabels(s)
	s.Name, s.About, s.Tags, s.File = "", "", nil, ""
	digest := sha256.Sum256(scenarios.Marshal(s))

	var n narrator
	n.note(s.SameCustomer, "one-customer", "race", "it befalls several orders of one customer")
	for step := range scenarios.Walk(s.Steps) {
		n.tell(step)
	}
	n.deliverTheRest()
	// The cuts keep both texts within the limits of a scenario.
	const verbsInName, twistsInName, longestName, longestClauses = 3, 2, 90, 800
	name := slices.Concat([]string{rule}, n.verbs[max(0, len(n.verbs)-verbsInName):], n.twists[:min(len(n.twists), twistsInName)])
	s.Name = fmt.Sprintf("%.*s-%x", longestName, strings.ReplaceAll(strings.Join(name, "-"), "_", "-"), digest[:3])
	if len(n.clauses) == 0 {
		n.clauses = []string{"the news arrives once and in order"}
	}
	story := "Nothing happens at the provider"
	if len(n.verbs) > 0 {
		story = "The provider's story is " + strings.Join(n.verbs, ", ")
	}
	s.About = fmt.Sprintf("Found under %s. %.*s.", rule, longestClauses, story+", and "+strings.Join(n.clauses, "; "))
	s.Tags = n.tags
	return s
}

func withoutNeedlessLabels(s scenarios.Scenario) scenarios.Scenario {
	for step := range scenarios.Walk(s.Steps) {
		c, ok := step.(scenarios.Change)
		if !ok || c.As == "" || scenarios.Has(s.Steps, func(o scenarios.Change) bool { return o.Verb == c.Verb && o.As != c.As }) {
			continue
		}
		plainer := s
		if plainer.Steps = unlabel(s.Steps, c); scenarios.Check(plainer) == nil {
			s = plainer
		}
	}
	return s
}

func unlabel(story steps, target scenarios.Change) steps {
	return rewrite(story, func(step scenarios.Step) scenarios.Step {
		if c, ok := step.(scenarios.Change); ok && c == target {
			c.As = ""
			return c
		}
		labels := slices.Clone(events(step))
		for i, label := range labels {
			if label == target.As {
				labels[i] = string(target.Verb)
			}
		}
		return withEvents(step, labels)
	})
}

// A narrator puts into words what is unusual in a story.
type narrator struct {
	verbs, twists, clauses, tags []string
	// labels holds those of the changes, in order.
	labels, delivered, dropped []string
	// newest is the place in labels of the latest change that has been delivered.
	newest int
}

// note records a twist under a word for the name and a tag, if it applies.
func (n *narrator) note(applies bool, twist, tag, clause string) {
	if applies {
		n.twists, n.tags, n.clauses = appendNew(n.twists, twist), appendNew(n.tags, tag), appendNew(n.clauses, clause)
	}
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

func (n *narrator) tell(step scenarios.Step) {
	switch s := step.(type) {
	case scenarios.Change:
		n.change(s)
	case scenarios.Deliver:
		n.deliver(s)
	case scenarios.Drop:
		n.dropped = append(n.dropped, s.Events...)
		n.note(true, "dropped", "drop", "the news of "+strings.Join(s.Events, " and ")+" is dropped")
	case scenarios.Wait:
		n.note(true, "delayed", "delay", "time passes")
	case scenarios.Reconcile:
		n.note(true, "sweep", "drop", "the sweep runs")
	case scenarios.Do:
		if s.Action == scenarios.RefundAction {
			n.change(scenarios.Change{Verb: scenarios.Refund})
		}
		n.note(true, s.Action, "meaning", "the app runs "+s.Action)
	case scenarios.Together:
		n.note(true, "race", "race", "steps race each other")
	case scenarios.Crash:
		n.note(s.Of == "", "crash", "crash", "the receiver is killed")
		n.note(s.Of != "", s.Of+"-crash", "crash", s.Of+" is killed")
	case scenarios.Outage:
		n.note(true, string(s.Of)+"-outage", "outage", string(s.Of)+" is down")
	case scenarios.Slow:
		n.note(true, "slow-"+string(s.Of), "slow", string(s.Of)+" is slow")
	case scenarios.Hold:
		n.note(true, "held-reply", "hold", "a reply of the API is held back")
	}
}

func (n *narrator) change(c scenarios.Change) {
	label := c.Label()
	n.verbs, n.labels = append(n.verbs, string(c.Verb)), append(n.labels, label)
	n.note(c.On != "", "other-object", "meaning", label+" concerns another object")
	n.note(c.SameTime, "tie", "tie", label+" has the time of the change before it")
	n.note(c.Amount != scenarios.Amount{}, "amount", "meaning", label+" is for another amount than the order")
	n.note(c.Currency != "", c.Currency, "meaning", label+" is in "+c.Currency)
	n.note(c.Price != "" || c.Quantity != 0, "new-plan", "meaning", label+" is to another price or quantity")
	n.note(c.Prorate, "prorated", "meaning", label+" is billed at once")
	n.note(c.Shape != "", c.Shape, "variant", label+" has the shape "+c.Shape)
	n.note(c.Type != "", c.Type, "meaning", label+" is of type "+c.Type)
}

func (n *narrator) deliver(d scenarios.Deliver) {
	news := "an event"
	if len(d.Events) > 0 {
		news = "the news of " + strings.Join(d.Events, " and ")
	}
	n.note(d.Forge != "", "forged-"+string(d.Forge), "forgery", fmt.Sprintf("%s is forged (%s)", news, d.Forge))
	n.note(d.Variant != "", string(d.Variant), "variant", fmt.Sprintf("%s arrives in the %s variant", news, d.Variant))
	n.note(d.Copies > 1, "duplicated", "duplicate", fmt.Sprintf("%s arrives %d times", news, d.Copies))
	n.note(d.Together, "at-once", "race", "the requests arrive at one instant")
	n.note(d.Stagger, "staggered", "race", "the copies land while the first is being handled")
	n.note(d.Order != "", "siblings-reordered", "reorder", news+" arrives with its events out of order")
	n.note(d.NewID, "new-id", "duplicate", news+" has new event ids")
	n.note(d.Batch, "batched", "batch", news+" arrives in a batch")
	n.note(d.LoseAck, "lost-ack", "duplicate", "the acknowledgement is lost")
	if !d.Real() {
		return
	}
	for _, label := range d.Events {
		n.arrive(label)
	}
}

// deliverTheRest tells of the events that go out at the end, since no step delivers or drops them.
func (n *narrator) deliverTheRest() {
	for _, label := range n.labels {
		if !slices.Contains(n.delivered, label) && !slices.Contains(n.dropped, label) {
			n.arrive(label)
		}
	}
}

func (n *narrator) arrive(label string) {
	again, place := slices.Contains(n.delivered, label), slices.Index(n.labels, label)
	n.note(again, "replayed", "duplicate", "the news of "+label+" comes again")
	n.note(!again && place < n.newest, "reordered", "reorder", "the news of "+label+" arrives after later news")
	n.delivered, n.newest = append(n.delivered, label), max(n.newest, place)
}
