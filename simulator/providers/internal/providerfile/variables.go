package providerfile

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hookvet/hookvet/scenarios"
	"github.com/hookvet/hookvet/simulator"
	"github.com/hookvet/hookvet/simulator/providers/internal/wire"
)

// A kind is what a file's subject brings with it.
type kind struct {
	subject scenarios.Subject
	// id is the variable that names the subject's object.
	id       string
	ids      map[string]wire.Shape
	builtIns map[string]builtIn
	// conditions holds what states and endpoints can name beside the states themselves.
	conditions map[string]func(scope) bool
	// abandoned leads to an object for which nobody need wait.
	abandoned []scenarios.Verb
}

func letters(prefix string) wire.Shape {
	return wire.Shape{Prefix: prefix, Length: 20, Alphabet: wire.Letters}
}

var commonIDs = map[string]wire.Shape{"refund_id": letters("ref_"), "event_id": letters("evt_"), "attempt_id": {Alphabet: wire.UUID}}

var kinds = map[string]*kind{
	paymentName: {
		subject: scenarios.Payment, id: "payment_id", builtIns: merged(commonBuiltIns, paymentBuiltIns),
		ids: merged(commonIDs, map[string]wire.Shape{"payment_id": letters("pay_")}),
		conditions: map[string]func(scope) bool{
			"was_authorized": func(s scope) bool { return s.latest(scenarios.Authorize).Verb != "" },
			"dispute_won":    func(s scope) bool { return s.object.WasDisputed && s.object.Disputed == 0 },
			"lost_in_part": func(s scope) bool {
				return s.object.State == scenarios.ChargedBack && s.object.Disputed+s.object.Refunded() < s.object.Captured
			},
		},
	},
	subscriptionName: {
		subject: scenarios.Subscription, id: "subscription_id", builtIns: merged(commonBuiltIns, subscriptionBuiltIns),
		ids: merged(commonIDs, map[string]wire.Shape{
			"subscription_id": letters("sub_"), "customer_id": letters("cus_"), invoiceID: letters("inv_"), priceID: letters("price_"),
		}),
		conditions: map[string]func(scope) bool{
			"ending": func(s scope) bool { return s.object.Ending && s.object.State != scenarios.Canceled },
		},
		abandoned: []scenarios.Verb{scenarios.Subscribe, scenarios.Activate, scenarios.Cancel},
	},
}

func merged[V any](first, second map[string]V) map[string]V {
	both := maps.Clone(first)
	maps.Copy(both, second)
	return both
}

// A builtIn is a variable that hookvet gives its value: one of the three functions is set.
type builtIn struct {
	plain  func(scope) any
	time   func(scope) time.Time
	amount func(scope) int64
	// yields marks a name that a file may give to a variable of its own.
	yields bool
}

var commonBuiltIns = map[string]builtIn{
	"order":    invented(func(s *simulator.Subject) any { return s.Order }),
	"number":   invented(func(s *simulator.Subject) any { return numberIfDigits(s.Number) }),
	"text":     invented(func(s *simulator.Subject) any { return s.Text(0) }),
	"email":    personal(func(s *simulator.Subject) any { return s.Email }),
	"phone":    personal(func(s *simulator.Subject) any { return s.Phone }),
	"name":     {plain: func(s scope) any { return s.story.Subject.Name }},
	"currency": {plain: func(s scope) any { return strings.ToUpper(s.object.Currency) }},
	"state":    {plain: func(s scope) any { return string(s.object.State) }},
	"version":  {plain: func(s scope) any { return s.version }},
	"api_url":  {plain: func(s scope) any { return s.apiURL }},
	// These are worked out by scope.value, or given with the event.
	"type": {}, refundsName: {}, "refund_ids": {},

	"amount":         {amount: func(s scope) int64 { return s.object.Amount }},
	"refund_amount":  {amount: func(s scope) int64 { return s.refundMade().Amount }},
	"dispute_amount": {amount: func(s scope) int64 { return s.latest(scenarios.Dispute).After.Disputed }, yields: true},

	"created_at":  {time: func(s scope) time.Time { return s.story.Subject.CreatedAt }},
	"updated_at":  {time: scope.updatedAt},
	"previous_at": {time: scope.previousAt, yields: true},
	"issued_at":   {time: scope.issuedAt, yields: true},
	"refunded_at": {time: scope.refundedAt},
	"disputed_at": {time: timeOf(scenarios.Dispute), yields: true},
}

// feePercent is the share of a payment that every gateway is taken to keep.
const feePercent = 3

var paymentBuiltIns = map[string]builtIn{
	"captured":      {amount: func(s scope) int64 { return s.object.Captured }},
	"refunded":      {amount: func(s scope) int64 { return s.object.Refunded() }},
	"remaining":     {amount: func(s scope) int64 { return s.object.Captured - s.object.Refunded() }},
	"fee":           {amount: scope.fee, yields: true},
	"net":           {amount: func(s scope) int64 { return s.object.Captured - s.fee() }, yields: true},
	"returned":      {amount: func(s scope) int64 { return s.object.Refunded() + s.object.Disputed }, yields: true},
	"refund_failed": {plain: func(s scope) any { return s.refundMade().Failed }},
	attemptsName:    {yields: true},

	"authorized_at": {time: timeOf(scenarios.Authorize, scenarios.Pay)},
	"paid_at":       {time: scope.paidAt},
	"failed_at":     {time: timeOf(scenarios.Decline, scenarios.FailCapture)},
	"canceled_at":   {time: timeOf(scenarios.Cancel)},
	"resolved_at":   {time: timeOf(scenarios.WinDispute, scenarios.LoseDispute), yields: true},
}

// personal is a variable that names our customer, and so is empty for a stranger.
func personal(value func(*simulator.Subject) any) builtIn {
	return builtIn{plain: func(s scope) any {
		if s.story.Subject.Stranger {
			return ""
		}
		return value(s.story.Subject)
	}}
}

// invented is a variable that stands for what the app would have sent. It is empty once the app has made the object itself.
func invented(value func(*simulator.Subject) any) builtIn {
	own := personal(value)
	return builtIn{plain: func(s scope) any {
		if s.story.Subject.Adopted {
			return ""
		}
		return own.plain(s)
	}}
}

// formatsOf lists what may follow a variable's name after a dot.
func (k *kind) formatsOf(name string) []string {
	switch {
	case k.builtIns[name].time != nil || name == "sent_at" || name == "due_at":
		return slices.Sorted(maps.Keys(timeFormats))
	case k.builtIns[name].amount != nil:
		return slices.Sorted(maps.Keys(amountFormats))
	case name == "currency" || name == "state":
		return slices.Sorted(maps.Keys(caseFormats))
	}
	return nil
}

// latest is the object's latest change by one of the verbs, or by any if none is given. It is zero if there is none.
func (s scope) latest(verbs ...scenarios.Verb) simulator.Entry {
	for _, entry := range slices.Backward(s.story.Entries) {
		if entry.After.Index == s.object.Index && (len(verbs) == 0 || slices.Contains(verbs, entry.Verb)) {
			return entry
		}
	}
	return simulator.Entry{}
}

func timeOf(verbs ...scenarios.Verb) func(scope) time.Time {
	return func(s scope) time.Time { return s.latest(verbs...).At }
}

func (s scope) updatedAt() time.Time { return cmp.Or(s.latest().At, s.story.Subject.CreatedAt) }

// previousAt is the time of the change before the latest, for an event that shows what held until then.
func (s scope) previousAt() time.Time {
	s.story = s.story.Upto(max(0, len(s.story.Entries)-1))
	return s.updatedAt()
}

// issuedAt is the event's time at a gateway whose duplicates may be dated later than their original.
func (s scope) issuedAt() time.Time {
	if s.reissued {
		return s.updatedAt().Add(timeFormats[s.file.Times.Value].tick)
	}
	return s.updatedAt()
}

func (s scope) fee() int64 { return s.object.Captured * feePercent / 100 }

func (s scope) paidAt() time.Time {
	if s.object.Captured == 0 {
		return time.Time{}
	}
	return s.latest(scenarios.Pay, scenarios.Capture).At
}

func (s scope) refundMade() scenarios.RefundMade {
	if s.refund == none {
		return scenarios.RefundMade{}
	}
	return s.object.Refunds[s.refund]
}

func (s scope) refundedAt() time.Time {
	for _, entry := range slices.Backward(s.story.Entries) {
		if entry.After.Index == s.object.Index && entry.Verb == scenarios.Refund && entry.Refund == s.refund {
			return entry.At
		}
	}
	return s.latest(scenarios.Refund).At
}
