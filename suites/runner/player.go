package runner

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
	"github.com/hookvet/hookvet/simulator"
	"github.com/hookvet/hookvet/suites/rules"
	"github.com/hookvet/hookvet/suites/target/action"
)

// A player is one subject in a play.
type player struct {
	*play
	// id is the subject's id in the ledger and in the history; index, its place in the play.
	id, index int
	session   *action.Session
	units     map[string]float64
	setUpAt   time.Time
	// waited is the provider time that has passed since the last change.
	waited time.Duration
	// inPresent is set once a lookup by the receiver has put an end to backdating.
	inPresent bool

	// reading keeps the subject's readings in order.
	reading sync.Mutex

	mu               sync.Mutex
	news             newsList
	baseline, latest *history.Reading
	// sentAt is when the latest step began to deliver; movedAt, when a reading last differed.
	sentAt, movedAt time.Time
	acknowledged    bool
	lastAttempt     *history.Attempt
	// excused holds the gaps that have been waited for in vain once, by their detail.
	excused map[string]bool
	// short holds the gaps at the latest checkpoint; revisited is set once they had a second look.
	short     []rules.Gap
	revisited bool
}

func (p *player) record(r *history.Record) {
	r.Subject = p.id
	p.play.record(r)
}

// catchUp queues and records the ledger's changes that the player has not yet
// seen, which include the receiver's own. The caller holds mu.
func (p *player) catchUp() {
	story := p.ledger.Story(p.id)
	for i := len(p.news); i < len(story.Entries); i++ {
		entry := story.Entries[i]
		n, _ := p.newsOf(story.Upto(i+1), entry.Label()) // The ledger has rendered it once already.
		n.unclaimed = entry.ByReceiver
		for _, q := range n.events {
			if slices.Contains(p.withheld, q.Type) {
				q.dropped, q.swept = true, true
			}
		}
		p.news = append(p.news, n)
		p.record(&history.Record{Change: &history.Change{
			Label: n.label, Verb: string(entry.Verb), On: entry.On, Amount: entry.Amount.Minor, Currency: entry.Currency, Type: entry.Type,
			State: string(entry.After.State), Time: entry.At.UTC(), ByReceiver: entry.ByReceiver,
		}})
	}
}

// change makes a step of the story true, unless the receiver already has.
func (p *player) change(ctx context.Context, change scenarios.Change) error {
	if p.claim(change) {
		return nil
	}
	at, err := p.timeOf(ctx, change)
	if err != nil {
		return err
	}
	if _, _, err := p.ledger.Apply(p.id, change, at); err != nil && !p.claim(change) {
		skip := skipFor(err)
		if slices.ContainsFunc(p.ledger.Story(p.id).Entries, func(e simulator.Entry) bool { return e.ByReceiver }) {
			skip.Reason = "the receiver's own calls to the API took the story elsewhere: " + skip.Reason
		}
		return skipped{skip}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.catchUp()
	return nil
}

// claim gives a step's label to a change of the same kind that the receiver made through the API.
func (p *player) claim(change scenarios.Change) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.catchUp()
	i := slices.IndexFunc(p.news, func(n *news) bool { return n.unclaimed && n.label == string(change.Verb) && change.On == "" })
	if i >= 0 {
		p.news[i].label, p.news[i].unclaimed = change.Label(), false
	}
	return i >= 0
}

func (p *player) drop(step scenarios.Drop) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.catchUp()
	dropped := new(history.Drop)
	for _, label := range step.Events {
		n := p.news.find(label)
		if n == nil {
			return fmt.Errorf("there is no %s to drop: the receiver made none through the provider's API", label)
		}
		for _, q := range n.pick(step.Only) {
			if q.waiting() {
				q.dropped = true
				dropped.Events = append(dropped.Events, history.Event{ID: q.ID, Type: q.Type, Change: label})
			}
		}
	}
	p.record(&history.Record{Drop: dropped})
	return nil
}

// gaps lists what the latest reading still owes, among the probes worth waiting for.
// told picks how many changes the receiver is held to.
func (p *player) gaps(told func(newsList) int, demand scenarios.Expect) []rules.Gap {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.gapsIn(p.latest, told, demand)
}

// gapsIn is gaps for any reading. The caller holds mu.
func (p *player) gapsIn(reading *history.Reading, told func(newsList) int, demand scenarios.Expect) []rules.Gap {
	if reading == nil {
		return nil
	}
	gaps := rules.Expectation{
		Contract: &p.contract, Units: p.units, Baseline: p.baseline, Effects: demand.Effects, State: demand.State,
		Outlook: scenarios.Outlook{Truth: p.ledger.Story(p.id).Truth.Upto(len(p.news)), Told: told(p.news)},
	}.Gaps(reading)
	survey := p.surveyed.Load()
	return slices.DeleteFunc(gaps, func(gap rules.Gap) bool { return survey != nil && !survey.Sees(gap.Key) })
}

// behind reports whether waiting may yet close one of the gaps.
func (p *player) behind(told func(newsList) int, demand scenarios.Expect) bool {
	gaps, survey := p.gaps(told, demand), p.surveyed.Load()
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.ContainsFunc(gaps, func(gap rules.Gap) bool {
		return !p.excused[gap.Detail] && p.baseline.Errors[gap.Key] == "" && (survey == nil || survey.Trusts(gap))
	})
}

// moved reports whether any probe has shown anything.
func (p *player) moved() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return !p.movedAt.IsZero()
}

// readable reports whether every probe that gave a baseline gave the latest reading too.
func (p *player) readable() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.latest.Errors) <= len(p.baseline.Errors)
}

// showsNoAnswer reports whether no reading has moved since the latest delivery.
func (p *player) showsNoAnswer() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.sentAt.After(p.movedAt)
}

// movedSinceSetup reads the subject, and lists the probes that differ from its baseline.
func (p *player) movedSinceSetup(ctx context.Context) []string {
	p.read(ctx)
	p.mu.Lock()
	defer p.mu.Unlock()
	return rules.Moved(&p.contract, p.baseline, p.latest)
}

func (p *player) checkpoint(c history.Checkpoint) {
	p.mu.Lock()
	defer p.mu.Unlock()
	c.Told = p.news.told()
	p.record(&history.Record{Checkpoint: &c})
}
