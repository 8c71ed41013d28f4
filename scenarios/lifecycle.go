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
	ChargedBack       State = "charged_back"

	Incomplete State = "incomplete"
	Active     State = "active"
	PastDue    State = "past_due"
	Unpaid     State = "unpaid"
	Expired    State = "expired"
	Trialing   State = "trialing"
	Paused     State = "paused"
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

// The verbs. Cancel, Refund, Dispute and Challenge belong to payments and to subscriptions.
const (
	Pay         Verb = "pay"
	Authorize   Verb = "authorize"
	Capture     Verb = "capture"
	Initiate    Verb = "initiate"
	Decline     Verb = "decline"
	Cancel      Verb = "cancel"
	Refund      Verb = "refund"
	FailRefund  Verb = "fail_refund"
	Dispute     Verb = "dispute"
	WinDispute  Verb = "win_dispute"
	LoseDispute Verb = "lose_dispute"
	Challenge   Verb = "challenge"
	FailCapture Verb = "fail_capture"

	Subscribe      Verb = "subscribe"
	Activate       Verb = "activate"
	Renew          Verb = "renew"
	ChangePlan     Verb = "change_plan"
	MissPayment    Verb = "miss_payment"
	Lapse          Verb = "lapse"
	Expire         Verb = "expire"
	Resubscribe    Verb = "resubscribe"
	StartTrial     Verb = "start_trial"
	ScheduleCancel Verb = "schedule_cancel"
	UndoCancel     Verb = "undo_cancel"
	EndPeriod      Verb = "end_period"
	Pause          Verb = "pause"
	Resume         Verb = "resume"
	Update         Verb = "update"
	DeleteCustomer Verb = "delete_customer"

	Message Verb = "message"

	MarkSent      Verb = "sent"
	MarkDelivered Verb = "delivered"
	MarkRead      Verb = "read"
	MarkFailed    Verb = "failed"
)

// Subjects lists the subjects.
func Subjects() []Subject { return []Subject{Payment, Subscription, Inbound, Outbound} }

// Start is the subject's state before any change.
func (s Subject) Start() State { return lifecycles[s].start }

// States lists the states a config can name, the most usual first.
func (s Subject) States() []State { return slices.Clone(lifecycles[s].states) }

// OptionalStates lists the states that constrain nothing until a config names them.
func (s Subject) OptionalStates() []State { return slices.Clone(lifecycles[s].optional) }

// Firm reports whether a state outranks whatever another attempt of the same order comes to.
func (s Subject) Firm(state State) bool { return slices.Contains(lifecycles[s].firm, state) }

// UpToApp reports whether an app can rule a change out by what it asks the provider for, as it does a trial by asking for none.
func (s Subject) UpToApp(verb Verb) bool {
	m, _ := s.move(verb)
	return m.upToApp
}

// Verbs lists the changes the subject can undergo.
func (s Subject) Verbs() []Verb {
	var verbs []Verb
	for _, m := range lifecycles[s].moves {
		verbs = append(verbs, m.verb)
	}
	return verbs
}

// Changes lists the changes that differ in what they lead to: each verb, and a refund of a part.
func (s Subject) Changes() []Change {
	var changes []Change
	for _, m := range lifecycles[s].moves {
		changes = append(changes, Change{Verb: m.verb})
		// Where the sum decides the state, a part is a change of its own.
		if m.reverses == ByRefund && m.again {
			changes = append(changes, Change{Verb: m.verb, As: "partial_" + string(m.verb), Amount: Amount{Percent: 30}})
		}
	}
	return changes
}

func (s Subject) move(verb Verb) (move, bool) {
	moves := lifecycles[s].moves
	i := slices.IndexFunc(moves, func(m move) bool { return m.verb == verb })
	if i < 0 {
		return move{}, false
	}
	return moves[i], true
}

// LeavesCheckout reports whether the change, when it is the first of its kind, sends the customer back to the shop.
func (c Change) LeavesCheckout() bool {
	return c.On == "" && slices.ContainsFunc(Subjects(), func(s Subject) bool {
		m, _ := s.move(c.Verb)
		return m.leavesCheckout
	})
}
