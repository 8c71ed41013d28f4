package scenarios

import (
	"fmt"
	"slices"

	"github.com/hookvet/hookvet/internal/yamlfile"
)

// A newsQueue follows what a rehearsal does with each change's events.
type newsQueue struct {
	// labels holds those of the whole story, in order; changes has the ones that have happened.
	labels  []string
	changes []queuedChange
}

type queuedChange struct {
	// sent means that some of its events went out, and done that none is left to go.
	sent, done bool
}

func newQueue(steps []Step) newsQueue {
	var q newsQueue
	for step := range Walk(steps) {
		if c, ok := step.(Change); ok {
			q.labels = append(q.labels, c.Label())
		} else if do, ok := step.(Do); ok && do.Action == RefundAction {
			q.labels = append(q.labels, RefundAction)
		}
	}
	return q
}

func (q *newsQueue) happened() []string { return q.labels[:len(q.changes)] }

func (q *newsQueue) has(label string) bool { return slices.Contains(q.happened(), label) }

func (q *newsQueue) add(c Change, where place) error {
	if c.As != "" && q.has(c.As) {
		return mistake(where.of("as"), "choose another label", "the label %q is already taken", c.As)
	}
	q.changes = append(q.changes, queuedChange{})
	return nil
}

// find returns the one change that a label stands for, if it has happened.
func (q *newsQueue) find(label string, at yamlfile.Pos) (*queuedChange, error) {
	i := slices.Index(q.labels, label)
	switch {
	case i < 0 && slices.Contains(everyVerb, Verb(label)):
		return nil, mistake(at, fmt.Sprintf("put %q before this step, or use the label that \"as\" gave it", label), "no change here is labelled %q", label)
	case i < 0:
		return nil, at.Unknown("change", label, slices.Compact(slices.Clone(q.labels)))
	case i >= len(q.changes):
		return nil, mistake(at, "move this step after it", "%q has not happened yet", label)
	case slices.Contains(q.labels[i+1:], label):
		return nil, mistake(at, fmt.Sprintf("tell them apart with %s: {as: LABEL}", label), "%q happens more than once", label)
	}
	return &q.changes[i], nil
}

func (q *newsQueue) send(label, only string, at yamlfile.Pos) error {
	change, err := q.find(label, at)
	if err != nil {
		return err
	}
	if change.done && !change.sent {
		return mistake(at, "for news that comes late, use wait in place of drop", "%q was dropped, so it is never delivered", label)
	}
	change.sent, change.done = true, change.done || only == ""
	return nil
}

func (q *newsQueue) drop(d Drop, where place) error {
	for i, label := range d.Events {
		at := where.item("events", i)
		change, err := q.find(label, at)
		if err != nil {
			return err
		}
		if change.done {
			return mistake(at, "its events were delivered or dropped before", "nothing of %q is left to drop", label)
		}
		change.done = d.Only == ""
	}
	return nil
}

// left counts the changes whose events go out at the end.
func (q *newsQueue) left() int {
	n := 0
	for _, change := range q.changes {
		if !change.done {
			n++
		}
	}
	return n
}
