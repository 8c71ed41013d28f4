package stripe

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hookvet/hookvet/internal/stripeevents"
	"github.com/hookvet/hookvet/scenarios"
	"github.com/hookvet/hookvet/simulator"
	"github.com/hookvet/hookvet/simulator/providers/internal/wire"
)

// thinPrefix starts the type of the thin event that mirrors a snapshot event.
const thinPrefix = "v1."

func (p *provider) eventTypes() []string {
	types := strings.Fields(`payment_intent.created payment_intent.succeeded payment_intent.payment_failed
		payment_intent.requires_action charge.succeeded charge.failed charge.refunded charge.refund.updated
		refund.created refund.updated charge.dispute.created charge.dispute.funds_withdrawn`)
	add := func(condition bool, more string) {
		if condition {
			types = append(types, strings.Fields(more)...)
		}
	}
	bills := p.flow == subscriptionFlow
	add(!bills, `payment_intent.amount_capturable_updated payment_intent.processing payment_intent.canceled charge.pending charge.captured
		charge.updated refund.failed charge.dispute.updated charge.dispute.closed charge.dispute.funds_reinstated`)
	add(bills, `customer.created customer.updated customer.deleted product.created product.updated price.created price.updated
		customer.subscription.created customer.subscription.updated customer.subscription.deleted
		customer.subscription.trial_will_end customer.subscription.paused customer.subscription.resumed
		invoice.created invoice.finalized invoice.updated invoice.paid invoice.payment_succeeded invoice.payment_failed
		invoice.payment_action_required invoice.voided invoice.marked_uncollectible payment_intent.canceled
		payment_method.attached payment_method.detached payment_method.updated setup_intent.created setup_intent.succeeded`)
	add(bills && !p.thin, "invoice.upcoming")
	add(bills && p.version >= basil, "invoice_payment.paid")
	add(p.hosted, "checkout.session.completed checkout.session.expired")
	add(p.flow == checkoutFlow, "checkout.session.async_payment_succeeded checkout.session.async_payment_failed")
	if p.thin {
		for i := range types {
			types[i] = thinPrefix + types[i]
		}
	}
	slices.Sort(types)
	return types
}

func (p *provider) Render(story *simulator.Story, style simulator.Style) ([]simulator.Event, error) {
	if err := p.playable(style.Variant); err != nil {
		return nil, err
	}
	w := p.newWorld(story, style.Variant)
	names, err := w.listen()
	if err != nil {
		return nil, err
	}
	events := make([]simulator.Event, 0, len(w.told))
	for i, n := range w.told {
		if style.Edition == 0 || stripeevents.OnceOnly(n.eventType) {
			events = append(events, w.event(i, style.Edition).outgoing())
		}
	}
	switch {
	case len(events) > 0:
		events[0].Names = names
	case style.Edition > 0:
		return nil, wire.Cannot("this news can come twice at Stripe, so under a new event id it is no duplicate")
	}
	return events, nil
}

// listen replays the story and collects the news of its last change. It returns the ids that are new.
func (w *world) listen() ([]string, error) {
	switch w.variant {
	case scenarios.UnknownType:
		w.told = []news{w.payoutNews()}
		return nil, nil
	case scenarios.Malformed:
		w.told = []news{w.malformedNews()}
		return nil, nil
	default:
	}
	var known []string
	w.told = make([]news, 0, 4)
	for i, entry := range w.story.Entries {
		if w.listening = i == len(w.story.Entries)-1; w.listening && i > 0 {
			known = w.ids()
		}
		if err := w.apply(entry); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(w.ids(), func(id string) bool { return slices.Contains(known, id) }), nil
}

// An event is news with its identity. It has two forms, snapshot and thin.
type event struct {
	news
	w     *world
	token string
}

func (w *world) event(i, edition int) event {
	n := w.told[i]
	token := w.subject.Token(usualToken, n.eventType, n.about.id, len(w.story.Entries), i)
	if edition > 0 {
		// The original's token stays in front, so that the API can find an edition too.
		token += strconv.Itoa(edition)
	}
	return event{n, w, token}
}

// outgoing is the event in the form that the endpoint receives.
func (e event) outgoing() simulator.Event {
	at := time.Unix(e.at, 0)
	if e.w.thin {
		return simulator.Event{ID: e.thinID(), Type: thinPrefix + e.eventType, At: at, Body: e.thin().encode()}
	}
	return simulator.Event{ID: e.snapshotID(), Type: e.eventType, At: at, Body: e.snapshot().encode()}
}

func (e event) snapshotID() string { return "evt_" + e.token }
func (e event) thinID() string     { return "evt_" + modeName(e.w.live) + "_" + e.token }

// account is the connected account that the event comes from, or empty.
func (e event) account() string {
	if e.w.variant == scenarios.Foreign {
		return "acct_" + e.w.subject.Token(16, "account")
	}
	return e.w.account
}

// request names the API call that caused the event. Only the app's own calls are known.
func (e event) request() (id, idempotencyKey any) {
	story := e.w.story
	if len(story.Entries) == 0 || !story.Last().ByReceiver || !e.w.variant.Real() {
		return nil, nil
	}
	last := len(story.Entries) - 1
	return "req_" + story.Subject.Token(shortToken, "request", last), orNull(story.Subject.Notes[requestKey(last)])
}

func (e event) snapshot() object {
	id, key := e.request()
	data := object{{"object", e.object}, {"previous_attributes", only(e.previous != nil, e.previous)}}
	if e.w.variant == scenarios.Large {
		data[0].value = enlarge(e.object)
	}
	account := e.account()
	return object{
		{"id", e.snapshotID()}, {"object", "event"}, {"account", only(account != "", account)}, {"api_version", string(e.w.version)},
		{"created", e.at}, {"data", data}, {"livemode", e.w.live}, {"pending_webhooks", firstPending},
		{"request", object{{"id", id}, {"idempotency_key", key}}}, {"type", e.eventType},
	}
}

func (e event) thin() object {
	id, key := e.request()
	reason := object{{"type", "request"}, {"request", object{{"id", id}, {"idempotency_key", key}}}}
	related := object{{"id", e.about.id}, {"type", string(e.about.kind)}, {"url", e.about.kind.path() + "/" + e.about.id}}
	return object{
		{"id", e.thinID()}, {"object", "v2.core.event"}, {"type", thinPrefix + e.eventType}, {"livemode", e.w.live},
		{"created", time.Unix(e.at, 0).UTC().Format("2006-01-02T15:04:05.000Z")}, {"context", orNull(e.account())},
		{"reason", nullUnless(id != nil, reason)}, {"related_object", nullUnless(e.about.id != "", related)},
	}
}

// path is where the API serves resources of the kind.
func (k kind) path() string { return "/v1/" + strings.ReplaceAll(string(k), ".", "/") + "s" }
