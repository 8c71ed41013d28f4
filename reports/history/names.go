package history

import (
	"cmp"
	"slices"
)

// NameOf names one of a subject's events for people. That is its type, except among
// messages, where one type carries every status and every kind of message.
func (h *History) NameOf(subject *Subject, event Event) string {
	if event.Type == h.Run.Subject {
		return event.Type + " webhook" // "A second payment" would be other news than a second event.
	}
	if h.Run.Subject != "inbound" && h.Run.Subject != "outbound" {
		return event.Type
	}
	for _, r := range subject.Records {
		c := r.Change
		if c == nil || !slices.ContainsFunc(c.Events, func(own Event) bool { return own.ID == cmp.Or(event.Original, event.ID) }) {
			continue
		}
		if h.Run.Subject == "inbound" {
			return cmp.Or(c.Type, "text") + " message"
		}
		return c.State + " status"
	}
	if h.Run.Subject == "inbound" {
		return "message"
	}
	return "status"
}
