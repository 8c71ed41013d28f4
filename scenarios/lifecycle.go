package scenarios

import "slices"

// A Subject is the kind of thing a story is about.
type Subject string

// The subjects.
const (
	Payment      Subject = "payment"
	Subscription Subject = "subscription"
	Inbound      Subject = "inbound"
	Outbound     Subject = "outbound"
)

// A State is where a subject stands at the provider.
type State string

// The states. Failed and Canceled belong to more than one subject.
const (
	// Unborn is a subscription or an inbound message before its first change.
	Unborn State = ""

	Pending           State = "pending"
	Processing        State = "processing"
	Authorized        State = "authorized"
	Failed            State = "failed"
	Paid              State = "paid"
	PartiallyRefunded State = "partially_refunded"
	Refunded          State = "refunded"
	Canceled          State = "canceled"
	Disputed          State = "disputed"

	Incomplete State = "incomplete"
	Active     State = "active"
	PastDue    State = "past_due"
	Unpaid     State = "unpaid"
	Expired    State = "expired"
	// InvoicePaid is no resting place: an effect may name it to be earned once per paid invoice.
	InvoicePaid State = "invoice_paid"

	Received State = "received"

	Accepted  State = "accepted"
	Sent      State = "sent"
	Delivered State = "delivered"
	Read      State = "read"
)

// A Verb is a kind of change.
type Verb string

// The verbs. Cancel belongs to payments and to subscriptions.
const (
	Pay        Verb = "pay"
	Authorize  Verb = "authorize"
	Capture    Verb = "capture"
	Initiate   Verb = "initiate"
	Decline    Verb = "decline"
	Cancel     Verb = "cancel"
	Refund     Verb = "refund"
	FailRefund Verb = "fail_refund"
	Dispute    Verb = "dispute"

	Subscribe   Verb = "subscribe"
	Activate    Verb = "activate"
	Renew       Verb = "renew"
	ChangePlan  Verb = "change_plan"
	MissPayment Verb = "miss_payment"
	Lapse       Verb = "lapse"
	Expire      Verb = "expire"
	Resubscribe Verb = "resubscribe"

	Message Verb = "message"

	MarkSent      Verb = "sent"
	MarkDelivered Verb = "delivered"
	MarkRead      Verb = "read"
	MarkFailed    Verb = "failed"
)

// TextMessage is the type of an inbound message that names none.
const TextMessage = "text"

// MessageTypes lists the types an inbound message can have.
func MessageTypes() []string {
	return []string{
		TextMessage, "interactive", "button", "image", "video", "audio", "document",
		"sticker", "location", "contacts", "reaction", "order", "unsupported", "system",
	}
}

// A move is one verb of a lifecycle.
type move struct {
	verb Verb
	from []State
	to   State
	// via lists states that the move passes through, so that a receiver may show them on the way.
	via []State
	// again marks a move that is news even when it leaves the state as it was.
	again bool
	// fresh marks a move that makes a new object, which becomes the subject's own.
	fresh bool
}

type lifecycle struct {
	start  State
	states []State
	moves  []move
	// firm lists the states that news about another object of the same order cannot alter.
	firm []State
}

var lifecycles = map[Subject]lifecycle{
	Payment: {
		start:  Pending,
		states: []State{Pending, Paid, Authorized, Processing, Failed, PartiallyRefunded, Refunded, Canceled, Disputed},
		firm:   []State{Authorized, Paid, PartiallyRefunded, Refunded, Disputed},
		moves: []move{
			{verb: Pay, from: []State{Pending, Failed, Processing}, to: Paid, via: []State{Authorized}},
			{verb: Authorize, from: []State{Pending, Failed}, to: Authorized},
			{verb: Capture, from: []State{Authorized}, to: Paid},
			{verb: Initiate, from: []State{Pending, Failed}, to: Processing},
			{verb: Decline, from: []State{Pending, Failed, Processing}, to: Failed, again: true},
			{verb: Cancel, from: []State{Pending, Failed, Authorized}, to: Canceled},
			{verb: Refund, from: []State{Paid, PartiallyRefunded}, to: Refunded, again: true},
			{verb: FailRefund, from: []State{PartiallyRefunded, Refunded}, to: Paid, again: true},
			{verb: Dispute, from: []State{Paid, PartiallyRefunded}, to: Disputed},
		},
	},
	Subscription: {
		states: []State{Active, Incomplete, PastDue, Unpaid, Expired, Canceled},
		firm:   []State{Active, PastDue},
		moves: []move{
			{verb: Subscribe, from: []State{Unborn}, to: Incomplete},
			{verb: Activate, from: []State{Incomplete, PastDue, Unpaid}, to: Active},
			{verb: Renew, from: []State{Active, PastDue, Unpaid}, to: Active},
			{verb: ChangePlan, from: []State{Active}, to: Active},
			{verb: MissPayment, from: []State{Active, PastDue}, to: PastDue, again: true},
			{verb: Lapse, from: []State{PastDue}, to: Unpaid},
			{verb: Expire, from: []State{Incomplete}, to: Expired},
			{verb: Cancel, from: []State{Active, PastDue, Unpaid}, to: Canceled},
			{verb: Resubscribe, from: []State{Canceled, Expired}, to: Active, via: []State{Incomplete}, fresh: true},
		},
	},
	Inbound: {
		states: []State{Received},
		moves:  []move{{verb: Message, from: []State{Unborn, Received}, to: Received, again: true, fresh: true}},
	},
	Outbound: {
		start:  Accepted,
		states: []State{Accepted, Delivered, Sent, Read, Failed},
		moves: []move{
			{verb: MarkSent, from: []State{Accepted}, to: Sent},
			{verb: MarkDelivered, from: []State{Sent}, to: Delivered},
			// A message read as it lands gets no status for its delivery.
			{verb: MarkRead, from: []State{Sent, Delivered}, to: Read, via: []State{Delivered}},
			{verb: MarkFailed, from: []State{Accepted, Sent}, to: Failed},
		},
	},
}

// Subjects lists the subjects.
func Subjects() []Subject { return []Subject{Payment, Subscription, Inbound, Outbound} }

// Start is the subject's state before any change.
func (s Subject) Start() State { return lifecycles[s].start }

// States lists the states a config can name, the most usual first.
func (s Subject) States() []State { return slices.Clone(lifecycles[s].states) }

// Verbs lists the changes the subject can undergo.
func (s Subject) Verbs() []Verb {
	var verbs []Verb
	for _, m := range lifecycles[s].moves {
		verbs = append(verbs, m.verb)
	}
	return verbs
}

func (s Subject) move(verb Verb) (move, bool) {
	moves := lifecycles[s].moves
	i := slices.IndexFunc(moves, func(m move) bool { return m.verb == verb })
	if i < 0 {
		return move{}, false
	}
	return moves[i], true
}
