package providerfile

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hookvet/hookvet/scenarios"
	"github.com/hookvet/hookvet/simulator"
	"github.com/hookvet/hookvet/simulator/providers/internal/wire"
)

// Names with a meaning of their own.
const (
	bodyName         = "body"
	paymentName      = "payment"
	subscriptionName = "subscription"
	customerName     = "customer"
	invoiceName      = "invoice"
	refundName       = "refund"
	refundsName      = "refunds"
	attemptsName     = "attempts"
	activeName       = "active_subscriptions"

	invoiceID    = "invoice_id"
	priceID      = "price_id"
	otherPriceID = "other_price_id"
)

// listed gives the object that each built-in list is made of.
var listed = map[string]string{refundsName: refundName, attemptsName: paymentName, activeName: subscriptionName}

// none is the refund, or the invoice, of a scope that is about no particular one.
const none = -1

// A scope is one payment or subscription at one moment, as templates see it.
type scope struct {
	*provider
	story  *simulator.Story
	object scenarios.Object
	// billing is nil for a payment.
	billing         *billing
	refund, invoice int
	// version counts the object's events so far.
	version int
	// event is nil in an answer of the API.
	event   *event
	variant scenarios.Variant
	// reissued marks an event that tells the same news a second time.
	reissued bool
	// given holds variables whose values are fixed from outside.
	given map[string]any
}

func (p *provider) scope(story *simulator.Story, index int) scope {
	s := scope{provider: p, story: story, object: story.Truth.Object(index), refund: none, invoice: none}
	for _, entry := range story.Entries {
		if entry.After.Index == index {
			events, _ := p.eventsOf(entry.Transition)
			s.version += max(1, len(events))
		}
	}
	if p.file.kind.subject == scenarios.Subscription {
		s.billing = billingOf(story, index)
	}
	return s
}

// scopeOfChange is about the object of the story's last change, and the refund that it concerns.
func (p *provider) scopeOfChange(story *simulator.Story) scope {
	entry := story.Last()
	s := p.scope(story, entry.After.Index)
	if entry.Verb == scenarios.Refund || entry.Verb == scenarios.FailRefund {
		return s.ofRefund(entry.Refund)
	}
	return s
}

func (s scope) ofRefund(refund int) scope {
	s.refund = refund
	return s
}

// with fixes one more variable.
func (s scope) with(name string, value any) scope {
	given := map[string]any{name: value}
	maps.Copy(given, s.given)
	s.given = given
	return s
}

// leads reports whether the object is the one that stands for its order or customer.
func (s scope) leads() bool {
	own := s.story.Truth.Own()
	if s.billing == nil || serves(own.State) {
		return own.Index == s.object.Index
	}
	return serves(s.object.State) || own.Index == s.object.Index && len(s.siblings(serves)) == 0
}

// siblings gives the subject's objects in some states, this one included.
func (s scope) siblings(in func(scenarios.State) bool) []scope {
	var all []scope
	for index := range s.story.Truth.Objects() {
		if in(s.story.Truth.Object(index).State) {
			all = append(all, s.scope(s.story, index))
		}
	}
	return all
}

// value implements lookup.
func (s scope) value(use string) any {
	name, suffix, _ := strings.Cut(use, ".")
	value, fixed := s.given[name]
	if !fixed {
		value, fixed = s.kept(name)
	}
	if !fixed && s.file.defined[name] != nil {
		value, fixed = s.defined(name), true
	}
	if _, isOption := s.options[name]; !fixed && isOption {
		value, fixed = numberIfDigits(s.option(name)), true
	}
	_, isID := s.shapes[name]
	switch b := s.file.kind.builtIns[name]; {
	case fixed && suffix != "":
		return wire.Get(value, suffix)
	case fixed:
		return value
	case isID:
		return s.id(name)
	case b.time != nil:
		return timeFormats[cmp.Or(suffix, s.file.Times.Value)].write(b.time(s))
	case b.amount != nil:
		return amountFormats[cmp.Or(suffix, s.file.Amounts.Value)](b.amount(s), s.object.Currency)
	case b.plain != nil && suffix != "":
		return caseFormats[suffix](wire.Text(b.plain(s)))
	case b.plain != nil:
		return b.plain(s)
	}
	return s.list(name)
}

// option is the config's value, unless a change of the object has one of the option's choices as its shape.
func (s scope) option(name string) string {
	choices, _ := s.file.Options.Get(name)
	for _, entry := range s.story.Entries {
		if entry.Shape != "" && entry.After.Index == s.object.Index && slices.Contains(choices, entry.Shape) {
			return entry.Shape
		}
	}
	return s.options[name]
}

// list gives one of the built-in lists, or nil.
func (s scope) list(name string) any {
	var rows []scope
	switch name {
	case refundsName, "refund_ids":
		for refund := range s.object.Refunds {
			rows = append(rows, s.ofRefund(refund))
		}
	case attemptsName:
		rows = s.siblings(func(state scenarios.State) bool { return state != scenarios.Pending })
	case activeName:
		rows = s.siblings(func(state scenarios.State) bool { return state == scenarios.Active || state == scenarios.Trialing })
	default:
		return nil
	}
	items := make([]any, len(rows))
	for i, row := range rows {
		items[i] = row.value(cmp.Or(listed[name], "refund_id"))
	}
	return items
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
	for t := range s.tables {
		if found, ok := t.Get(name); ok {
			return s.finish(name, found.fill(s.value))
		}
	}
	return nil
}

// tables yields the tables that apply, the most specific first.
func (s scope) tables(yield func(table) bool) {
	if s.event != nil && !yield(s.event.With) {
		return
	}
	for _, key := range s.file.stateOrder {
		if state, _ := s.file.States.Get(key); s.is(key) && !yield(state) {
			return
		}
	}
	if len(s.file.Invoices) > 0 {
		made := s.invoiceMade()
		for _, key := range []string{made.status, string(made.kind)} {
			if t, _ := s.file.Invoices.Get(key); !yield(t) {
				return
			}
		}
	}
	_ = yield(s.mode()) && yield(s.file.Objects)
}

// is reports whether the object is in a state, in "STATE in FLOW", or in one of its kind's conditions.
func (s scope) is(key string) bool {
	state, flow, qualified := strings.Cut(key, inFlow)
	if holds := s.file.kind.conditions[state]; holds != nil {
		return holds(s) && (!qualified || flow == s.flow)
	}
	return state == string(s.object.State) && (!qualified || flow == s.flow)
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
	if hasWord(s.file.PayloadOn, name) {
		wire.WithPayload(object, s.story.Subject)
	}
	if s.variant == scenarios.Large {
		if path, ok := strings.CutPrefix(s.file.Large.Field.Value, name+"."); ok {
			wire.Set(object, path, strings.Repeat("x", s.file.Large.Bytes.Value))
		}
	}
	return object
}

func hasWord(words []word, value string) bool {
	return slices.ContainsFunc(words, func(w word) bool { return w.Value == value })
}

func remove(object wire.Object, path string) {
	if dot := strings.LastIndexByte(path, '.'); dot >= 0 {
		object, _ = wire.Get(object, path[:dot]).(wire.Object)
		path = path[dot+1:]
	}
	delete(object, path)
}
