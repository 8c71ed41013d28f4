package providerfile

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hookvet/hookvet/scenarios"
	"github.com/hookvet/hookvet/simulator"
	"github.com/hookvet/hookvet/simulator/providers/internal/wire"
)

// Names with a meaning of their own.
const (
	bodyName    = "body"
	paymentName = "payment"
	refundName  = "refund"
	refundsName = "refunds"
)

// noRefund is the refund of a scope that is about the payment alone.
const noRefund = -1

// A scope is one payment at one moment, as templates see it.
type scope struct {
	*provider
	story  *simulator.Story
	object scenarios.Object
	refund int
	// version counts the payment's events so far.
	version int
	// event is nil in an answer of the API.
	event   *event
	variant scenarios.Variant
	// given holds variables whose values are fixed from outside.
	given map[string]any
}

func (p *provider) scope(story *simulator.Story, index int) scope {
	s := scope{provider: p, story: story, object: story.Truth.Object(index), refund: noRefund}
	for _, entry := range story.Entries {
		if entry.After.Index == index {
			events, _ := p.eventsOf(entry.Transition)
			s.version += max(1, len(events))
		}
	}
	return s
}

// A builtIn is a variable that hookvet gives its value: one of the three functions is set.
type builtIn struct {
	plain  func(scope) any
	time   func(scope) time.Time
	amount func(scope) int64
}

var builtIns = map[string]builtIn{
	"order":    own(func(s *simulator.Subject) any { return s.Order }),
	"number":   own(func(s *simulator.Subject) any { return numberIfDigits(s.Number) }),
	"email":    own(func(s *simulator.Subject) any { return s.Email }),
	"phone":    own(func(s *simulator.Subject) any { return s.Phone }),
	"text":     own(func(s *simulator.Subject) any { return s.Text(0) }),
	"name":     {plain: func(s scope) any { return s.story.Subject.Name }},
	"currency": {plain: func(s scope) any { return strings.ToUpper(s.object.Currency) }},
	"state":    {plain: func(s scope) any { return string(s.object.State) }},
	"version":  {plain: func(s scope) any { return s.version }},
	"api_url":  {plain: func(s scope) any { return s.apiURL }},
	// These are worked out by scope.value, or given with the event.
	"type": {}, refundsName: {}, "refund_ids": {},

	"amount":        {amount: func(s scope) int64 { return s.object.Amount }},
	"captured":      {amount: func(s scope) int64 { return s.object.Captured }},
	"refunded":      {amount: func(s scope) int64 { return s.object.Refunded() }},
	"remaining":     {amount: func(s scope) int64 { return s.object.Captured - s.object.Refunded() }},
	"refund_amount": {amount: func(s scope) int64 { return s.refundMade().Amount }},
	"refund_failed": {plain: func(s scope) any { return s.refundMade().Failed }},

	"created_at":    {time: func(s scope) time.Time { return s.story.Subject.CreatedAt }},
	"updated_at":    {time: scope.updatedAt},
	"authorized_at": {time: func(s scope) time.Time { return s.when(scenarios.Authorize, scenarios.Pay) }},
	"paid_at":       {time: scope.paidAt},
	"failed_at":     {time: func(s scope) time.Time { return s.when(scenarios.Decline) }},
	"canceled_at":   {time: func(s scope) time.Time { return s.when(scenarios.Cancel) }},
	"refunded_at":   {time: scope.refundedAt},
}

// own is a variable that names our order or customer, and so is empty for a stranger.
func own(value func(*simulator.Subject) any) builtIn {
	return builtIn{plain: func(s scope) any {
		if s.story.Subject.Stranger {
			return ""
		}
		return value(s.story.Subject)
	}}
}

// formatsOf lists what may follow a variable's name after a dot.
func formatsOf(name string) []string {
	switch {
	case builtIns[name].time != nil || name == "sent_at" || name == "due_at":
		return slices.Sorted(maps.Keys(timeFormats))
	case builtIns[name].amount != nil:
		return slices.Sorted(maps.Keys(amountFormats))
	case name == "currency" || name == "state":
		return slices.Sorted(maps.Keys(caseFormats))
	}
	return nil
}

// value implements lookup.
func (s scope) value(use string) any {
	name, suffix, _ := strings.Cut(use, ".")
	if value, given := s.given[name]; given {
		return value
	}
	if s.file.defined[name] != nil {
		if suffix != "" {
			return wire.Get(s.defined(name), suffix)
		}
		return s.defined(name)
	}
	if value, isOption := s.options[name]; isOption {
		return numberIfDigits(value)
	}
	switch b := builtIns[name]; {
	case b.time != nil:
		return timeFormats[cmp.Or(suffix, s.file.Times.Value)].write(b.time(s))
	case b.amount != nil:
		return amountFormats[cmp.Or(suffix, s.file.Amounts.Value)](b.amount(s), s.object.Currency)
	case b.plain != nil && suffix != "":
		return caseFormats[suffix](wire.Text(b.plain(s)))
	case b.plain != nil:
		return b.plain(s)
	case name == refundsName:
		return s.eachRefund(refundName)
	case name == "refund_ids":
		return s.eachRefund("refund_id")
	}
	return s.id(name)
}

var plainInteger = regexp.MustCompile(`^[1-9][0-9]{0,17}$`)

// numberIfDigits lets a template choose, by its quotes, how a numeric id or option is sent.
func numberIfDigits(text string) any {
	if plainInteger.MatchString(text) {
		return json.Number(text)
	}
	return text
}

// defined fills one of the file's own variables from the most specific table that has it.
func (s scope) defined(name string) any {
	if s.variant == scenarios.Malformed && s.file.Malformed == nil {
		if _, isObject := s.file.Objects.Get(name); isObject {
			return wire.Object{}
		}
	}
	var with table
	if s.event != nil {
		with = s.event.With
	}
	state, _ := s.file.States.Get(string(s.object.State))
	for _, t := range []table{with, state, s.mode(), s.file.Objects} {
		if found, ok := t.Get(name); ok {
			return s.finish(name, found.fill(s.value))
		}
	}
	return nil
}

func (s scope) mode() table {
	switch {
	case s.file.Modes == nil:
		return nil
	case s.live && s.variant != scenarios.TestMode:
		return s.file.Modes.Live
	}
	return s.file.Modes.Test
}

// finish applies the variant and the config's payload to a filled object.
func (s scope) finish(name string, data any) any {
	object, ok := data.(wire.Object)
	if !ok {
		return data
	}
	if s.variant == scenarios.Sparse {
		for _, field := range s.file.Sparse {
			if path, ok := strings.CutPrefix(field.Value, name+"."); ok {
				remove(object, path)
			}
		}
	}
	if slices.ContainsFunc(s.file.PayloadOn, func(w word) bool { return w.Value == name }) {
		wire.WithPayload(object, s.story.Subject)
	}
	if s.variant == scenarios.Large {
		if path, ok := strings.CutPrefix(s.file.Large.Field.Value, name+"."); ok {
			wire.Set(object, path, strings.Repeat("x", s.file.Large.Bytes.Value))
		}
	}
	return object
}

func remove(object wire.Object, path string) {
	if dot := strings.LastIndexByte(path, '.'); dot >= 0 {
		object, _ = wire.Get(object, path[:dot]).(wire.Object)
		path = path[dot+1:]
	}
	delete(object, path)
}

func (s scope) eachRefund(name string) []any {
	list := make([]any, len(s.object.Refunds))
	for s.refund = range list {
		list[s.refund] = s.value(name)
	}
	return list
}

func (s scope) refundMade() scenarios.RefundMade {
	if s.refund == noRefund {
		return scenarios.RefundMade{}
	}
	return s.object.Refunds[s.refund]
}

// id gives one of the ids of the payment or its refund, or nil.
func (s scope) id(name string) any {
	shape, known := s.shapes[name]
	switch {
	case !known || name == "event_id" || name == "refund_id" && s.refund == noRefund:
		return nil
	case name == "refund_id":
		return numberIfDigits(shape.Mint(s.story.Subject, name, s.object.Index, s.refund))
	}
	return numberIfDigits(s.paymentID(s.story.Subject, name, s.object.Index))
}

// when is the time of the payment's latest change by one of the verbs, or by any if none is given.
func (s scope) when(verbs ...scenarios.Verb) time.Time {
	for _, entry := range slices.Backward(s.story.Entries) {
		if entry.After.Index == s.object.Index && (len(verbs) == 0 || slices.Contains(verbs, entry.Verb)) {
			return entry.At
		}
	}
	return time.Time{}
}

func (s scope) updatedAt() time.Time { return cmp.Or(s.when(), s.story.Subject.CreatedAt) }

func (s scope) paidAt() time.Time {
	if s.object.Captured == 0 {
		return time.Time{}
	}
	return s.when(scenarios.Pay, scenarios.Capture)
}

func (s scope) refundedAt() time.Time {
	for _, entry := range s.story.Entries {
		if entry.After.Index == s.object.Index && entry.Verb == scenarios.Refund && entry.Refund == s.refund {
			return entry.At
		}
	}
	return s.when(scenarios.Refund)
}
