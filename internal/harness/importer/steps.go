package importer

import (
	"fmt"
	"slices"
	"time"

	"github.com/hookvet/hookvet/scenarios"
)

// Gaps between changes are kept from shortestWait on, and up to longestWait, which outlasts any retry.
const (
	shortestWait = time.Minute
	longestWait  = 3 * 24 * time.Hour
)

// A writer turns a story and the order in which its events arrived into steps.
type writer struct {
	changes []told
	// originals is that of distinct, and changeOf holds the index of the change that each of those tells of.
	originals map[string]*event
	changeOf  map[*event]int
	scrubber  *scrubber
	together  bool

	steps []scenarios.Step
	// happened counts the changes that have been written.
	happened int
	// delivered is the index of the change that the last arrival told of, outside a batch.
	delivered int
	// ahead counts the deliveries of an event that an earlier step has made along with its siblings.
	ahead map[*event]int
	// batched says that a request was shared with another subject, and repeats that an event came again.
	batched, repeats bool
}

func newWriter(found *guess, originals map[string]*event, scrubber *scrubber, together bool) *writer {
	w := &writer{changes: found.changes, originals: originals, changeOf: map[*event]int{}, scrubber: scrubber, together: together, ahead: map[*event]int{}}
	total, seen := map[scenarios.Verb]int{}, map[scenarios.Verb]int{}
	for _, c := range w.changes {
		total[c.Verb]++
	}
	for i := range w.changes {
		c := &w.changes[i]
		if seen[c.Verb]++; total[c.Verb] > 1 {
			c.As = fmt.Sprint(c.Verb, "_", seen[c.Verb])
		}
		c.SameTime = i > 0 && !c.at.IsZero() && c.at.Equal(w.changes[i-1].at)
		for _, e := range c.real {
			w.changeOf[e] = i
		}
	}
	return w
}

func (w *writer) change(a *arrival) (index int, modelled bool) {
	index, modelled = w.changeOf[w.originals[a.id]]
	return index, modelled
}

func (w *writer) write(arrivals []*arrival) []scenarios.Step {
	arrived := map[string]bool{}
	for _, a := range arrivals {
		_, modelled := w.change(a)
		w.repeats, arrived[a.id] = w.repeats || modelled && arrived[a.id], true
	}
	for len(arrivals) > 0 {
		index, modelled := w.change(arrivals[0])
		switch {
		case !modelled:
			arrivals = arrivals[w.send(arrivals):]
		case arrivals[0].company > 1:
			arrivals = arrivals[w.batch(arrivals):]
		default:
			w.happen(index)
			arrivals = arrivals[w.deliver(arrivals, index):]
		}
	}
	w.happen(len(w.changes) - 1)
	return w.steps
}

// happen writes the changes up to one, and those that share its time. Each is made as late as its events allow.
func (w *writer) happen(index int) {
	for ; w.happened < len(w.changes) && (w.happened <= index || w.changes[w.happened].SameTime); w.happened++ {
		c := w.changes[w.happened]
		if w.happened > 0 && !w.changes[w.happened-1].at.IsZero() {
			if gap := c.at.Sub(w.changes[w.happened-1].at); gap >= shortestWait {
				w.settle()
				w.steps = append(w.steps, scenarios.Wait{For: min(gap, longestWait).Round(time.Minute)})
			}
		}
		// The receiver is taken to have heard of what the files leave out.
		if w.steps = append(w.steps, c.Change); c.at.IsZero() && len(c.sends) > 0 {
			w.steps = append(w.steps, scenarios.Deliver{Events: []string{c.Label()}}, scenarios.Settle{})
			for _, e := range c.real {
				w.ahead[e]++
			}
		}
	}
}

func (w *writer) settle() {
	if _, delivers := w.steps[len(w.steps)-1].(scenarios.Deliver); delivers {
		w.steps = append(w.steps, scenarios.Settle{})
	}
}

// run counts the arrivals, from the first, that pass a test.
func run(arrivals []*arrival, test func(*arrival) bool) int {
	if n := slices.IndexFunc(arrivals, func(a *arrival) bool { return !test(a) }); n >= 0 {
		return n
	}
	return len(arrivals)
}

func copiesOfFirst(arrivals []*arrival) int {
	return min(scenarios.MaxCopies, run(arrivals, func(a *arrival) bool { return a.id == arrivals[0].id && a.company == arrivals[0].company }))
}

// several is a number of copies as a step has it.
func several(copies int) int {
	if copies == 1 {
		return 0
	}
	return copies
}

// send writes an event that no change accounts for. Like deliver and batch, it returns how many arrivals it has dealt with.
func (w *writer) send(arrivals []*arrival) int {
	e, copies := arrivals[0].event, copiesOfFirst(arrivals)
	// It may be about an object that does not exist until some change has happened.
	w.happen(slices.IndexFunc(append(slices.Clip(w.changes), told{at: e.at.Add(time.Second)}), func(c told) bool { return !c.at.Before(e.at) }) - 1)
	note := fmt.Sprintf("No change accounts for this %s event.", w.scrubber.text("type", e.name, false))
	w.steps = append(w.steps, scenarios.Send{Body: w.scrubber.body(e.request), Copies: several(copies), Note: note})
	return copies
}

func (w *writer) batch(arrivals []*arrival) int {
	step, n := scenarios.Deliver{Batch: true}, run(arrivals, func(a *arrival) bool { return a.request == arrivals[0].request })
	w.batched = w.batched || n < arrivals[0].company
	var unmodelled []*arrival
	for _, a := range arrivals[:n] {
		if index, modelled := w.change(a); modelled {
			w.happen(index)
			step.Events = append(step.Events, w.changes[index].Label())
		} else {
			unmodelled = append(unmodelled, a)
		}
	}
	last, _ := w.steps[len(w.steps)-1].(scenarios.Deliver)
	if last.Batch && slices.Equal(last.Events, step.Events) && last.Copies < scenarios.MaxCopies {
		step.Copies, step.Together, w.steps = max(last.Copies, 1)+1, w.together, w.steps[:len(w.steps)-1]
	}
	for w.steps = append(w.steps, step); len(unmodelled) > 0; {
		unmodelled = unmodelled[w.send(unmodelled):]
	}
	return n
}

func (w *writer) deliver(arrivals []*arrival, index int) int {
	c, first := w.changes[index], w.originals[arrivals[0].id]
	step := scenarios.Deliver{Events: []string{c.Label()}}
	if w.ahead[first] > 0 {
		w.ahead[first]--
		return 1
	}
	// Without a pause, a receiver that queues its work might take a late event before the one that overtook it.
	if index < w.delivered {
		w.settle()
	}
	w.delivered = index
	if n := w.race(arrivals, step, index); n > 0 {
		return n
	}
	// An event that the files lack is taken to have come beside its siblings, if the endpoint gets it at all.
	shown := slices.DeleteFunc(slices.Clone(c.real), func(e *event) bool { return e == nil })
	for _, step.Order = range []scenarios.Order{"", scenarios.Reverse} {
		for copies := copiesOfFirst(arrivals); copies > 0 && !c.at.IsZero(); copies-- {
			if n := copies * len(shown); n <= len(arrivals) && areCopies(arrivals[:n], shown) {
				step.Copies = several(copies)
				w.steps = append(w.steps, step)
				return n
			}
		}
		slices.Reverse(shown)
	}
	copies := copiesOfFirst(arrivals)
	step.Order, step.Only, step.Copies, step.NewID = "", first.name, several(copies), first.id != arrivals[0].id
	for _, sibling := range shown {
		if sibling != first && sibling.name == first.name {
			w.ahead[sibling] += copies
		}
	}
	w.steps = append(w.steps, step)
	return copies
}

// areCopies reports whether some arrivals are as many copies of each of some events, in order.
func areCopies(arrivals []*arrival, events []*event) bool {
	for i, a := range arrivals {
		if a.id != events[i*len(events)/len(arrivals)].id {
			return false
		}
	}
	return true
}

// race writes the arrivals of one change as a race, if that was asked for and they hold copies.
func (w *writer) race(arrivals []*arrival, step scenarios.Deliver, index int) int {
	copies := map[string]int{}
	n := run(arrivals, func(a *arrival) bool {
		other, modelled := w.change(a)
		if !modelled || other != index || a.company > 1 {
			return false
		}
		copies[a.id]++
		step.Copies = min(max(step.Copies, copies[a.id]), scenarios.MaxCopies)
		return true
	})
	if step.Together = true; !w.together || step.Copies < 2 {
		return 0
	}
	w.steps = append(w.steps, step)
	return n
}
