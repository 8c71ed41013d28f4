package plan

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hookvet/hookvet/internal/harness/cover"
	"github.com/hookvet/hookvet/internal/harness/delivery"
	"github.com/hookvet/hookvet/scenarios"
)

// coveringSet derives the scenarios that are played beside the catalog's. It holds none that would be skipped.
func (p *Plan) coveringSet() []scenarios.Scenario {
	// Where the app captures, it makes some of the changes itself, so the table does not say what can follow what.
	if p.Traits.AppCaptures {
		return nil
	}
	named := slices.Collect(maps.Keys(p.Contract.States))
	for _, effect := range p.Contract.Effects {
		named = append(append(named, effect.When), effect.While...)
	}
	known := rehearsals{}
	setting := cover.Setting{Subject: p.Traits.Subject, Actions: p.Config.Actions.Names(), Heard: func(changes []scenarios.Change) bool {
		r := known.after(p, changes)
		return r != nil && r.heardLast
	}}
	for _, state := range named {
		setting.Named = append(setting.Named, scenarios.State(state))
	}
	return slices.DeleteFunc(cover.Set(setting), func(s scenarios.Scenario) bool { return p.Unplayable(s) != nil })
}

// rehearsals keeps the outcome of each run of changes, since the set's runs share their beginnings and rendering is slow.
type rehearsals map[string]*rehearsal

// after returns the rehearsal of some changes, or nil if they cannot be played.
func (known rehearsals) after(p *Plan, changes []scenarios.Change) *rehearsal {
	key := fmt.Sprint(changes)
	if r, ok := known[key]; ok {
		return r
	}
	if len(changes) == 0 {
		known[key], _ = p.rehearse(p.control("", nil))
	} else if before := known.after(p, changes[:len(changes)-1]); before != nil {
		r := &rehearsal{Plan: p, story: before.story, queue: &delivery.Queue{Source: &p.Source}}
		if known[key] = nil; r.tryChange(changes[len(changes)-1]) == nil {
			known[key] = r
		}
	}
	return known[key]
}
