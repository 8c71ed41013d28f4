package scenarios

import "slices"

// A move is one verb of a lifecycle, with all that it means.
type move struct {
	verb Verb
	from []State
	// unbilledFrom lists further states to start from, for a subscription that has had no invoice.
	unbilledFrom []State
	// to is empty for a move that leaves the state as it is, or whose book decides it.
	to State
	// via lists states that the move passes through, so that a receiver may show them on the way.
	via []State
	// viaFrom, if set, is the only state from which it passes through them.
	viaFrom State
	// also gives further states in which a receiver may rest after the move.
	also func(Transition) []State
	// options lists the keys that the change takes, beside as, on and same_time.
	options []string
	// needs says why the move cannot happen although the state allows it, or returns nil.
	needs func(Truth, Object) error
	// book works out the money and the counters that the move alters.
	book func(*Transition, Truth) error
	// invoice gives the types of the invoice that the move pays, if it pays one.
	invoice func(Transition) []InvoiceType
	// reverses marks a move that takes money back, and restores one that undoes that.
	reverses, restores Reversal
	// again marks a move that is news even when it leaves the state as it was.
	again bool
	// fresh marks a move that makes a new object, which becomes the subject's own.
	fresh bool
	// leavesCheckout marks a move that ends a checkout, and so sends the customer back to the shop.
	leavesCheckout bool
	// upToApp marks a move that an app can rule out by what it asks the provider for.
	upToApp bool
	// erases marks a move after which a receiver may forget the subject.
	erases bool
}

func (m move) startsFrom(o Object) bool {
	return slices.Contains(m.from, o.State) || o.Invoices == 0 && slices.Contains(m.unbilledFrom, o.State)
}

func (m move) passes(tr Transition) []State {
	if m.viaFrom != "" && m.viaFrom != tr.Before.State {
		return nil
	}
	return m.via
}

type lifecycle struct {
	start  State
	states []State
	moves  []move
	// firm lists the states that only news about an equally firm object of the same customer can alter.
	firm []State
	// optional lists the states that constrain nothing until a config names them.
	optional []State
}

var lifecycles = map[Subject]lifecycle{Payment: payments, Subscription: subscriptions, Inbound: inbound, Outbound: outbound}

var (
	priced   = []string{"amount", "currency"}
	inPart   = []string{"amount"}
	shaped   = []string{"shape"}
	unpaidAt = []State{Pending, Failed}
)

var payments = lifecycle{
	start:    Pending,
	states:   []State{Pending, Paid, Authorized, Processing, Failed, PartiallyRefunded, Refunded, Canceled, Disputed, ChargedBack},
	firm:     []State{Authorized, Paid, PartiallyRefunded, Refunded, Disputed, ChargedBack},
	optional: []State{ChargedBack},
	moves: []move{
		{
			verb: Pay, from: []State{Pending, Failed, Processing}, to: Paid,
			via: []State{Authorized}, options: priced, book: bookPayment, leavesCheckout: true,
		},
		{verb: Authorize, from: unpaidAt, to: Authorized, options: priced, book: bookAttempt, leavesCheckout: true, upToApp: true},
		{verb: Capture, from: []State{Authorized}, to: Paid, options: inPart, book: bookCapture},
		{verb: Initiate, from: unpaidAt, to: Processing, options: priced, book: bookAttempt, leavesCheckout: true, upToApp: true},
		{verb: Decline, from: []State{Pending, Failed, Processing}, to: Failed, again: true, options: priced, book: bookAttempt},
		{verb: Cancel, from: []State{Pending, Failed, Authorized}, to: Canceled, options: shaped},
		{verb: Refund, from: []State{Paid, PartiallyRefunded}, again: true, options: inPart, book: bookPaymentRefund, reverses: ByRefund},
		{verb: FailRefund, from: []State{PartiallyRefunded, Refunded}, again: true, book: bookFailedRefund, restores: ByRefund},
		{
			verb: Dispute, from: []State{Paid, PartiallyRefunded, Refunded}, to: Disputed, options: inPart,
			needs: undisputed, book: bookDispute, also: refundedBefore, reverses: ByDispute,
		},
		{verb: WinDispute, from: []State{Disputed}, book: bookWonDispute, restores: ByDispute},
		{verb: LoseDispute, from: []State{Disputed}, to: ChargedBack, also: keptInPart},
		{verb: Challenge, from: unpaidAt, also: anyOfStates(Pending, Processing)},
		// Some gateways report a capture as made, and later as failed.
		{verb: FailCapture, from: []State{Authorized, Paid}, to: Failed, needs: untouchedCapture, book: bookFailedCapture},
	},
}

var (
	served = []State{Trialing, Active, PastDue}
	billed = []State{Active, PastDue, Unpaid, Paused, Canceled}
)

var subscriptions = lifecycle{
	states:   []State{Active, Incomplete, PastDue, Unpaid, Expired, Canceled, Trialing, Paused},
	firm:     served,
	optional: []State{Trialing, Paused},
	moves: []move{
		{verb: Subscribe, from: []State{Unborn}, to: Incomplete, book: bookPeriod},
		{
			verb: Activate, from: []State{Incomplete, PastDue, Unpaid, Trialing}, to: Active,
			needs: renewable, book: bookPaidPeriod, invoice: periodInvoice, leavesCheckout: true,
		},
		{verb: Renew, from: []State{Active, PastDue, Unpaid}, to: Active, options: shaped, needs: renewable, book: bookPaidPeriod, invoice: periodInvoice},
		{verb: ChangePlan, from: []State{Active, Trialing}, options: []string{"price", "quantity", "prorate"}, book: bookPlan, invoice: prorationInvoice},
		// A trial's subscription is active from the end of the trial until its first charge fails.
		{verb: MissPayment, from: served, to: PastDue, via: []State{Active}, viaFrom: Trialing, again: true, needs: renewable, book: bookPeriod},
		{verb: Lapse, from: []State{PastDue}, to: Unpaid},
		{verb: Expire, from: []State{Incomplete}, to: Expired},
		{verb: Cancel, from: []State{Active, PastDue, Unpaid, Trialing, Paused}, to: Canceled},
		{
			verb: Resubscribe, from: []State{Canceled, Expired}, to: Active, via: []State{Incomplete},
			fresh: true, book: bookPaidPeriod, invoice: periodInvoice, upToApp: true,
		},
		{
			verb: StartTrial, from: []State{Unborn}, unbilledFrom: []State{Incomplete, Active}, to: Trialing,
			book: bookTrial, invoice: invoiceOf(TrialInvoice), leavesCheckout: true, upToApp: true,
		},
		{verb: ScheduleCancel, from: served, options: shaped, needs: notEnding, book: setEnding(true)},
		{verb: UndoCancel, from: append([]State{Unpaid}, served...), needs: ending, book: setEnding(false)},
		{verb: EndPeriod, from: append([]State{Unpaid}, served...), to: Canceled, needs: ending},
		{verb: Pause, from: []State{Active, Trialing}, to: Paused, needs: notEnding},
		// Providers differ in what they call the invoice that restarts billing, and in whether there is one.
		{verb: Resume, from: []State{Paused}, to: Active, book: bookPaidPeriod, invoice: invoiceOf(FirstInvoice, RenewalInvoice, ProrationInvoice)},
		{verb: Challenge, from: []State{Active, Trialing}, to: PastDue, via: []State{Active}, viaFrom: Trialing, needs: renewable, book: bookPeriod},
		{verb: Refund, from: billed, options: inPart, needs: refundable, book: bookRefund, reverses: ByRefund},
		{verb: Dispute, from: billed, options: inPart, needs: disputable, book: bookDispute, reverses: ByDispute},
		{verb: Update, from: []State{Incomplete, Trialing, Active, PastDue, Unpaid, Paused, Canceled}},
		{verb: DeleteCustomer, from: []State{Trialing, Active, PastDue, Unpaid, Paused, Canceled, Expired}, needs: lastStanding, book: bookEnd, erases: true},
	},
}

var inbound = lifecycle{
	states: []State{Received},
	moves:  []move{{verb: Message, from: []State{Unborn, Received}, to: Received, again: true, fresh: true, options: []string{"type", "shape"}}},
}

var outbound = lifecycle{
	start:  Accepted,
	states: []State{Accepted, Delivered, Sent, Read, Failed},
	moves: []move{
		{verb: MarkSent, from: []State{Accepted}, to: Sent},
		{verb: MarkDelivered, from: []State{Sent}, to: Delivered},
		// A message read as it lands gets no status for its delivery.
		{verb: MarkRead, from: []State{Sent, Delivered}, to: Read, via: []State{Delivered}},
		{verb: MarkFailed, from: []State{Accepted, Sent}, to: Failed},
	},
}

func anyOfStates(states ...State) func(Transition) []State {
	return func(Transition) []State { return states }
}
