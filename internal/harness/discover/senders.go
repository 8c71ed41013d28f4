package discover

import (
	"slices"

	"github.com/hookvet/hookvet/scenarios"
)

// messageVariables name one message, and not its sender.
var messageVariables = []string{"message_id", "text", "order"}

// withSenderEffects adds the rows that a sender gets once, however many messages come, such as a contact or a conversation.
// A count by message would not see a second one, so these take the place of any that read the same rows.
func (in *inference) withSenderEffects(effects []*Probe) []*Probe {
	if in.Traits.Subject != scenarios.Inbound {
		return effects
	}
	once := rule{while: []string{string(scenarios.Received)}}
	for _, l := range in.follow(in.found, in.samples, messageVariables) {
		if bookkeeping(l) != "" || l.links[0].column.key {
			continue // A key allows no second row.
		}
		gauges := []gauge{in.countOf(l, nil)}
		if kind := in.kindColumn(l); kind != nil {
			gauges = in.countsByKind(l, kind)
		}
		for _, g := range gauges {
			if once.holds(in.learning, g.read) {
				p := g.probe(once)
				p.Comment += " A sender gets one, however many messages come."
				effects = append(slices.DeleteFunc(effects, func(other *Probe) bool { return other.source == p.source && other.Name == p.Name }), p)
			}
		}
	}
	return effects
}
