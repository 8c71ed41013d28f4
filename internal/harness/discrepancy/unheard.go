package discrepancy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hookvet/hookvet/scenarios"
)

// Unheard lists the effects and levels that are right for what the endpoint is
// sent, and wrong for the truth because of the events that it leaves out.
func (t *Trace) Unheard() []Discrepancy {
	var changes []int
	kinds, why := Count|Level, "; the endpoint does not subscribe to %s"
	for i, n := range t.news {
		if len(n.unsent) > 0 {
			return nil
		}
		for _, event := range n.Events {
			if t.now.unheard[i] && !event.Creation {
				if changes = append(changes, i); event.Optional {
					kinds, why = Outcome, "; the receiver does not follow %s, which is optional"
				}
			}
		}
	}
	if len(changes) == 0 || len(t.Readings) == 0 {
		return nil
	}
	owed := t.Owed(scenarios.Expect{})
	var unheard []Discrepancy
	for _, gap := range t.gapsIfTold(len(t.news)) {
		sameProbe := func(d Discrepancy) bool { return d.Probe == gap.Probe }
		if gap.Kind&(Missing|Kept) == 0 || gap.Probe.Kind&kinds == 0 || slices.ContainsFunc(owed, sameProbe) {
			continue
		}
		// Of several changes that went unheard, the one to name is the first after which the reading is wrong.
		cause := slices.IndexFunc(changes, func(i int) bool { return slices.ContainsFunc(t.gapsIfTold(i+1), sameProbe) })
		if cause < 0 {
			cause = len(changes) - 1
		}
		gap.Kind, gap.Record = Unheard, t.Last().Record
		gap.Detail += fmt.Sprintf(why, strings.Join(t.news[changes[cause]].types(), " or "))
		unheard = append(unheard, gap)
	}
	return unheard
}

// gapsIfTold lists what is wrong with the last reading for a receiver that knows so many changes.
func (t *Trace) gapsIfTold(changes int) []Discrepancy {
	expected := t.now
	expected.Outlook.Told = changes
	return expected.gapsToOutlook(t.Last().Reading)
}

// types lists those of the events that tell of the change itself.
func (n news) types() (types []string) {
	for _, event := range n.Events {
		if !event.Creation && !slices.Contains(types, event.Type) {
			types = append(types, event.Type)
		}
	}
	return types
}
