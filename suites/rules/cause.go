package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hookvet/hookvet/internal/harness/discrepancy"
	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
)

// A cause is a likely reason for a failure, guessed from what was sent before
// it. It groups failures and picks advice; no verdict depends on it.
type cause struct {
	// fix is empty where no advice is sure to fit.
	text, fix string
	// given is what it takes for the bug to show, and when says so at the end of a title.
	given condition
	when  string
	// depth orders the causes of one kind of failure from the plainest, 1, to the most particular.
	// A receiver with a plain bug fails the particular cases too, so those are put down to it. Zero stands alone.
	depth int
}

// isFault reports whether it takes a drop, a crash or an outage.
func (c cause) isFault() bool { return c.given == dropped || c.given == brokenDown }

var (
	repeatedAcrossFault = cause{text: "an outgoing call is repeated across a fault", fix: "Give the call an idempotency key or a stable message id, so that its destination can drop the repeat."}
	amountUnchecked     = cause{text: "the amount or currency is not checked", fix: "Compare the payment's amount and currency with the order's before fulfilling it."}
	notTakenBack        = cause{when: "with the money", text: "what a payment earned stays when its money goes back", fix: "Undo the effect on a refund or a dispute, by the sum concerned, and restore it if the refund fails or the dispute is won. If it is meant to stay, write taken_back: []."}
	unpaidInvoice       = cause{depth: 2, when: "for an invoice on which nothing was paid", text: "an invoice for nothing is taken for a payment", fix: "A trial's invoice, and a downgrade's, are marked as paid too. Check the amount that was paid."}
	anotherOrder        = cause{text: "an order is fulfilled for another order's payment", fix: "Look for an update or a query that lacks the order's id. If the probe counts other orders too, narrow it to one."}
	overread            = cause{depth: 1, given: ownNews, text: "an event is taken to mean more than it says", fix: "Act on the object's status, not on the event's name or on another field. If the app is right to do this, correct when, while or types of the effect, or state.values, in the config."}
	lookupOverwritten   = cause{depth: 3, given: lookedUp, text: "an event overwrites what a lookup had found", fix: guardMoves}
	noSweep             = cause{text: "there is no reconciler", fix: "Add a job that asks the provider about open orders on a timer, and name it under reconcile in the config."}
	onlyBySweep         = cause{text: "only the sweep recovers it", fix: "Do the work when the webhook comes. If the sweep is meant to do it, nothing needs to change."}
	stalled             = cause{text: "the receiver stopped doing its work", fix: "Set aside an event that keeps failing, so that it blocks no others, and make workers reconnect after an outage."}
	signatureUnchecked  = cause{text: "the signature is not enforced", fix: "Verify the signature on the raw body before anything else. Answer 4xx when it is missing or wrong, and refuse to start without a secret."}
	noReplayWindow      = cause{text: "the signed time is not checked", fix: "Refuse a signature that is more than a few minutes old. The provider signs each retry afresh."}
	lostInCrash         = cause{depth: 8, given: brokenDown, text: "a crash loses work", fix: "Commit the event before you answer. After a restart, pick up what is stored and unfinished, and let claims expire."}
	notSubscribed       = cause{text: "the endpoint does not subscribe to an event that it needs", fix: "Subscribe the endpoint to the event, handle it, and add it to events in the config."}
	notRetried          = cause{text: "the receiver counts on a retry that the provider does not make", fix: "Ask for retries where the provider allows it, as Twilio does with #rc=5&rp=all on the URL, and sweep its API for what is still missed."}
	refusesUseless      = cause{text: "an event of no use is answered with an error", fix: "Answer 2xx to a signed event that you cannot use, and log it. The provider retries errors for days, then disables the endpoint."}
	forgeryBlocks       = cause{text: "a forgery blocks the genuine event", fix: "Verify the signature before you note the event's id as seen."}
	verifierThrows      = cause{text: "a bad signature causes an error", fix: "Catch what the verifier throws, and answer 400."}
	forgeryAcked        = cause{text: "a bad signature is acknowledged", fix: "Answer 4xx to a bad signature. With a 2xx, a wrong secret loses every event without a sign."}
)

// variations gives the cause of what a control loses, by the variation of it that does not.
var variations = []struct {
	history.Variation
	cause
}{
	{history.Plain, cause{depth: 1, when: "unless its text is plain", text: "only plain text gets through", fix: "An event with an accent, an emoji or a slash fails, and one without does not. Verify the signature on the raw bytes, never on JSON that was parsed and written again."}},
	{history.Reversed, cause{depth: 1, when: "unless the events of its change come in reverse", text: "it works only if one change's events come in another order", fix: "The provider sends the events of one change in any order. Let each of them do the work, or park the one that comes early."}},
	{history.WithReturn, cause{depth: 1, when: "unless the customer's browser comes back", text: "it happens only when the customer's browser comes back", fix: "Customers close the tab. Do the work in the webhook too, through the same function as the return page."}},
}

// causeInControl gives the cause of a discrepancy that a control has too, if a variation of that control does not.
func (e *evidence) causeInControl(d discrepancy.Discrepancy) (cause, bool) {
	lost, found := e.lostInControl(d)
	lacks := func(variation history.Variation, want bool) bool {
		return slices.ContainsFunc(lost.control.repeats(variation), func(play *history.Play) bool { return e.allLack(play, d.Probe) == want })
	}
	// A control that loses only now and then tells nothing by its variations.
	found = found && lacks("", true)
	for i := 0; found && i < len(variations); i++ {
		if lacks(variations[i].Variation, false) {
			return variations[i].cause, true
		}
	}
	return cause{}, false
}

func (e *evidence) causeOfHarm(d discrepancy.Discrepancy) cause {
	if e.beganAhead(d) {
		return anotherOrder
	}
	if d.ForNothing {
		return unpaidInvoice
	}
	switch d.Kind {
	case discrepancy.Duplicate:
		return e.causeOfDuplicate(d.Record)
	case discrepancy.Unearned:
		return e.mostParticular(causesOfUnearned, d.Record)
	default:
		return e.causeOfWrongValue(d, d.Record)
	}
}

func (e *evidence) causeOfLoss(l loss, given circumstance) cause {
	switch why, found := e.causeInControl(l.Discrepancy); {
	case e.beganAhead(l.Discrepancy):
		return anotherOrder
	case found:
		return why
	case given&afterDrop != 0:
		return e.causeOfUnreconciled()
	case given&afterBreakdown != 0:
		return e.causeOfUndurable(l)
	case given&afterForgery != 0:
		return forgeryBlocks
	case e.Open.Orders[l.Effect.Name] > 0 && !e.losesWithoutFaults(l):
		return lostUpdate
	case l.Kind == discrepancy.Kept:
		return notTakenBack
	case l.Probe.Kind == discrepancy.Count:
		return e.mostParticular(causesOfLostEffect, l.at.Record)
	}
	return e.causeOfWrongValue(l.Discrepancy, l.at.Record)
}

// mostParticular picks the first cause whose condition held. The last of a list needs none.
func (e *evidence) mostParticular(causes []cause, at *history.Record) cause {
	held := e.conditionsAt(at)
	return causes[slices.IndexFunc(causes, func(c cause) bool { return c.given == "" || slices.Contains(held, c.given) })]
}

const (
	uniqueEffect = "Let the database refuse the repeat: a unique constraint on the event id, and another on the work itself (the order or message, and the kind of effect), written in the same transaction as the effect."
	answerFirst  = "Verify, store, answer. Leave mail, calls to other services and all other work to a background worker."
	guardMoves   = "Do not let the last event to arrive win. Move the state through a guard that knows which moves are legal and accepts one that skips a state, or fetch the object and write it under a lock on the order."
)

var causesOfDuplicate = []cause{
	{depth: 7, given: echoed, when: "after the app's own API call", text: "the echo of the receiver's own API call is booked again", fix: "Key the record on the provider's id for it, whether it comes from the API's reply or from the webhook."},
	{depth: 6, given: otherPath, text: "the webhook and another path both do the work", fix: "Send the webhook, the sweep and the return page through one function, with a unique constraint on the order and the effect."},
	{depth: 5, given: brokenDown, text: "work is done again after a crash or an outage", fix: "Keep the note of what is done in the database, and commit it with the effect, so that a retry finds it."},
	{depth: 4, given: overlapping, when: "when requests overlap", text: "requests that overlap both pass the check", fix: "Do not check and then insert. Insert under a unique constraint, in the effect's transaction, and treat a conflict as done."},
	// The retry may or may not have overlapped the request that was hung up on. Other stories tell which.
	{depth: 5, given: hungUp, text: "the retry of an unanswered request is acted on again", fix: uniqueEffect},
	{depth: 3, given: longAfter, when: "once the order is old", text: "a late repeat is no longer recognised", fix: "Keep event ids for longer than the provider retries, and put a unique constraint on the effect itself."},
	{depth: 2, given: toldAgain, text: "news that comes again is acted on again", fix: uniqueEffect},
	{depth: 3, given: reordered, text: "older news makes the receiver do the work again", fix: uniqueEffect},
	{depth: 1, text: "several events of one change each do the work", fix: "One payment sends several events, each with an id of its own. Put a unique constraint on the order and the effect, or act on one type only."},
}

func (e *evidence) causeOfDuplicate(at *history.Record) cause {
	return e.mostParticular(causesOfDuplicate, at)
}

var causesOfUnearned = []cause{
	{depth: 2, given: condition(scenarios.Foreign), text: "another account's event is applied", fix: "A valid signature does not make an event yours. Compare its account or phone number id with your own."},
	{depth: 2, given: condition(scenarios.TestMode), text: "a test-mode event is applied", fix: "In production, acknowledge and ignore an event whose livemode is false."},
	overread,
	anotherOrder,
}

var tooEarly = cause{
	depth: 6, given: early, when: "when it comes before the app has saved its record", text: "an event about a record that is not saved yet is dropped",
	fix: "Keep an event about an unknown record and try it again, or answer 5xx so that the provider does.",
}

var causesOfWrongValue = []cause{
	tooEarly,
	{depth: 7, given: echoed, when: "after the app's own API call", text: causesOfDuplicate[0].text, fix: causesOfDuplicate[0].fix},
	{depth: 6, given: otherObject, when: "when the customer has another attempt or subscription", text: "news of another attempt or subscription is applied", fix: "Match the event to the object it names, not only to the order or customer."},
	{depth: 5, given: overlapping, when: "when requests overlap", text: "handlers that overlap undo or miss each other's work", fix: "Lock the order from reading its state, or fetching the object, until the write commits. Let a handler that finds it locked wait, or answer 5xx."},
	{depth: 4, given: sameSecond, when: "when two changes fall in one second", text: "events of the same second are ordered by time", fix: "Times tie. Decide by which moves are legal, or fetch the object."},
	{depth: 2, given: reordered, when: "when events come out of order", text: "older news overwrites newer", fix: guardMoves},
	{depth: 3, given: toldAgain, text: "news that comes again is applied again", fix: "Make it safe to apply twice: move the state through a guard that knows which moves are legal, and key each sum on the provider's id for the payment or refund."},
	{depth: 3, given: batched, when: "in a batch", text: "only a part of a batch is read", fix: "Loop over every entry, every change, and every message or status."},
	{depth: 1, text: "news that came in order is ignored or misread", fix: "See that this event has a handler, and that no guard or dedupe key turns it away. If the app is right, correct state.values or the effect's while in the config."},
}

func (e *evidence) causeOfWrongValue(d discrepancy.Discrepancy, at *history.Record) cause {
	// A repeat is not to blame for a term that had its value before the repeat came.
	wrongBefore := d.Probe.Kind == discrepancy.Term && !e.sent(e.lastMove(d), isRepeat)
	why := e.mostParticular(slices.DeleteFunc(slices.Clone(causesOfWrongValue), func(c cause) bool { return c.given == toldAgain && wrongBefore }), at)
	switch {
	case why.given == overlapping && d.Probe.Kind == discrepancy.Level && e.exceedsOne(d):
		why.text, why.fix = "handlers that overlap each create the record", "Put a unique constraint on the record that they share, and create it with an upsert."
	case why.given != "":
	case e.wentBack(d):
		// The events came in order, so the receiver had got ahead of them by asking the provider.
		return lookupOverwritten
	case d.Kind == discrepancy.Undone && e.movedState(d):
		return overread
	case d.Probe.Kind == discrepancy.Amount:
		why.text, why.fix = "an amount is recorded wrongly", factFixes[d.Probe.Key]
	case d.Probe.Kind == discrepancy.Term:
		why.text, why.fix = "a date, price or quantity is recorded wrongly", cmp.Or(factFixes[d.Probe.Key], copyTerms)
	}
	return why
}

// exceedsOne reports whether a level stands above what one subject can earn.
func (e *evidence) exceedsOne(d discrepancy.Discrepancy) bool {
	name := strings.TrimPrefix(d.Probe.Key, "effects.")
	return d.Record.Reading.Effects[name]-e.Readings[0].Reading.Effects[name] > cmp.Or(e.Open.Units[name], 1)
}

const copyTerms = "Copy it from the subscription itself on every update, even one that leaves the status alone."

var factFixes = map[string]string{
	history.FactKey(history.PaidAmount):     "Record the amount that was received, in minor units; some currencies have no decimals. If the column holds major units, say unit: major in the config.",
	history.FactKey(history.RefundedAmount): "A payment's refunded amount is a running total: set it, never add it. Or else add up refunds by their id. If the column holds major units, say unit: major in the config.",
	history.FactKey(history.PeriodEnd):      copyTerms + " An invoice's own period may be the one before.",
	history.FactKey(history.CancelsAt):      copyTerms + " Read the date itself: a flag for the end of the period is not always set with it.",
}

var causesOfLostEffect = []cause{
	tooEarly,
	{depth: 6, given: condition(scenarios.Malformed), when: "after an event that cannot be processed", text: "a bad event takes a good one with it", fix: stalled.fix},
	{depth: 5, given: condition(scenarios.Sparse), when: "when its optional fields are empty", text: "an optional field is relied on", fix: optionalFields},
	{depth: 4, given: busy, when: "when it comes at a busy moment", text: "an event that comes at a busy moment is acknowledged and dropped", fix: "If the record is locked, wait, park the event or answer 5xx. Never answer 2xx and forget it."},
	{depth: 3, given: batched, when: "in a batch", text: "only a part of a batch is read", fix: "Loop over every entry, every change, and every message or status."},
	{depth: 2, given: reordered, when: "when events come out of order", text: "news that comes out of order is discarded", fix: "Accept a move that skips a state, or park the event until its predecessor has come."},
	{depth: 1, text: "news is acknowledged but has no effect", fix: "See that this event has a handler, and that no guard or dedupe key turns it away. If it should earn nothing, correct the effect's when or types in the config. If the work only takes longer, raise timing.settle."},
}

const optionalFields = "Read only the fields you need, and expect any optional one to be null or absent."

func (e *evidence) causeOfUnreconciled() cause {
	switch {
	case !e.contract.Lookup:
		return cause{depth: 9, given: dropped, when: "when it is retried much later", text: "a late retry has no effect", fix: "Accept an event however old it is: this provider retries for days, and cannot be asked."}
	case len(e.subject.Play.Subjects) > 1:
		return cause{depth: 9, given: dropped, when: "for some of many, even after the sweep", text: "the sweep misses some of many", fix: "Follow the list to its last page, and do not let one bad item end the sweep."}
	}
	return cause{depth: 9, given: dropped, when: "even after the sweep", text: "the sweep does not find what was dropped", fix: "Let the sweep look for this change too, follow each list to its last page, and feed what it finds through the same guard as a webhook. If it passes over young orders, set actions.age in the config."}
}

func (e *evidence) causeOfUndurable(l loss) cause {
	why := cause{depth: 7, given: brokenDown, text: "work that fails in an outage is never done again", fix: "Answer 5xx or retry by yourself, and mark an event done only once all of its work has succeeded."}
	if e.suffered(l.at.Record, history.Crash) {
		why = lostInCrash
	}
	kept := func(effect history.Effect) bool { return effect.Key() == l.Probe.Key && effect.Outgoing }
	if slices.ContainsFunc(e.contract.Effects, kept) && !slices.ContainsFunc(l.at.Owed(), func(d discrepancy.Discrepancy) bool { return d.Probe != l.Probe }) {
		why.fix = "All but the outgoing call was done. Write the call to an outbox in the same transaction as the rest, and let a worker retry it."
	}
	return why
}

func (e *evidence) causeOfSlowAck(at *history.Record) cause {
	if e.suffered(at, history.Slow) {
		return cause{depth: 2, text: "the answer waits for a downstream service", fix: answerFirst}
	}
	return cause{depth: 1, text: "the handler is slow", fix: answerFirst}
}

func (e *evidence) causeOfRefusal(d discrepancy.Discrepancy) cause {
	a := d.Record.Attempt
	variant := condition(a.Variant)
	switch why, found := e.causeInControl(d); {
	case found:
		return why
	case a.Variant == string(scenarios.Large):
		return cause{depth: 3, given: variant, text: "a large event is refused", fix: "Raise the limit on the body, in the framework and in any proxy before it, to 3 MB."}
	case a.Variant == string(scenarios.Rotated):
		return cause{depth: 3, given: variant, text: "only one signature of the header is tried", fix: "While a secret is rolled the header holds two signatures. Accept the event if any of them matches."}
	case a.Variant == string(scenarios.Sparse):
		return cause{depth: 3, given: variant, text: "an optional field is relied on", fix: optionalFields}
	case a.Variant != "":
		return cause{depth: 3, given: variant, text: "an unusual but genuine event is refused", fix: refusesUseless.fix}
	case e.suffered(d.Record, history.Crash, history.Outage):
		return cause{depth: 4, given: brokenDown, when: "for good", text: "an event is refused for good after a crash or an outage", fix: "Let a claim or a lock on the order expire, so that a retry can take it over."}
	case a.Late:
		return cause{depth: 2, given: reordered, text: "older news is answered with an error", fix: answerKnownNews}
	case a.Repeat:
		return cause{depth: 2, given: toldAgain, text: "repeated news is answered with an error", fix: answerKnownNews}
	}
	return cause{depth: 1, text: "a genuine event is refused"}
}

const answerKnownNews = "Answer 2xx to news you already have. An error makes the provider send it again."
