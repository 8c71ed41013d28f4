package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hookvet/hookvet/internal/stripeevents"
	"github.com/hookvet/hookvet/scenarios"
)

var stripeDialect = dialect{provider: "stripe", read: readStripe, settings: stripeSettings}

// The kinds of object that tie events together.
const (
	intent       = "payment_intent"
	session      = "checkout.session"
	subscription = "subscription"
	customer     = "customer"
)

// stripeReferences holds the fields in which an object names others, by the kind of those.
var stripeReferences = map[string][]string{
	intent:       {"payment_intent", "payment.payment_intent"},
	"charge":     {"charge"},
	"invoice":    {"invoice"},
	subscription: {"subscription", "parent.subscription_details.subscription"},
}

var (
	// incidental matches the types that come with many changes, and so show none.
	incidental = regexp.MustCompile(`^(customer\.(created|updated)|(payment_method|product|price|setup_intent)\..*|invoice\.(created|finalized|updated|upcoming)|` +
		`payment_intent\.created|charge\.(updated|dispute\.updated)|customer\.subscription\.trial_will_end)$`)
	orderKey   = regexp.MustCompile(`(?i)^(order|booking|cart)[_-]?(id|ref|no|number)?$`)
	apiVersion = regexp.MustCompile(`^20\d\d-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])(\.[a-z]+)?$`)
)

func readStripe(request object) ([]*event, error) {
	thin := text(request, "object") == "v2.core.event"
	if text(request, "object") != "event" && !thin && !strings.HasPrefix(text(request, "id"), "evt_") {
		return nil, nil
	}
	e := &event{id: text(request, "id"), name: text(request, "type"), at: moment(request, "created"), ids: map[string]string{}}
	if thin {
		e.at, _ = time.Parse(time.RFC3339, text(request, "created"))
	}
	if e.id == "" || e.name == "" || e.at.Unix() <= 0 {
		return nil, errors.New("an event of Stripe's has an id, a type and a time under created, and this one lacks one of them")
	}
	o, name := get(request, "data.object"), strings.TrimPrefix(e.name, "v1.")
	e.about = cmp.Or(text(o, "object"), text(request, "related_object.type"))
	e.says, e.decisive = e.name, !incidental.MatchString(name)
	readStripeIDs(e, o, cmp.Or(text(o, "id"), text(request, "related_object.id")))
	if thin {
		e.links = []string{"thin"} // It names one object, and so nothing tells two orders apart.
	} else {
		readStripeNews(e, o, get(request, "data.previous_attributes"))
	}
	if id := e.ids[e.about]; id != "" && stripeevents.OnceOnly(name) {
		e.once = e.says + " " + id
	}
	// The config says which account, mode and version the receiver takes for its own.
	e.request, e.version = maps.Clone(request), text(request, "api_version")
	delete(e.request, "account")
	for _, option := range []string{"api_version", "livemode"} {
		if has(request, option) {
			e.request[option] = variable(option)
		}
	}
	return []*event{e}, nil
}

func readStripeIDs(e *event, o any, own string) {
	idAt := func(path string) string { return cmp.Or(text(o, path), text(o, path+".id")) }
	for kind, paths := range stripeReferences {
		for _, path := range paths {
			if id := idAt(path); id != "" {
				e.ids[kind] = id
			}
		}
	}
	if own != "" {
		e.ids[e.about] = own
	}
	e.customer = cmp.Or(e.ids[customer], idAt(customer))
	switch {
	case e.ids[subscription] != "", text(o, "mode") == subscription, e.about == "invoice" && strings.HasPrefix(text(o, "billing_reason"), subscription):
		e.kind = scenarios.Subscription
	case e.ids[intent] != "", e.ids["charge"] != "", e.about == session:
		e.kind = scenarios.Payment
	}
	for _, kind := range []string{intent, session, subscription, "charge", "invoice"} {
		if id := e.ids[kind]; id != "" {
			e.links = append(e.links, id)
		}
	}
	orders := []string{text(o, "client_reference_id")}
	metadata, _ := get(o, "metadata").(object)
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		if orderKey.MatchString(key) {
			orders = append(orders, text(metadata, key))
		}
	}
	e.variables = map[string]string{e.customer: "customer_id"}
	for _, order := range orders {
		if e.variables[order] = "order"; order != "" && e.kind != "" {
			e.links = append(e.links, "order "+order)
		}
	}
}

// readStripeNews reads what tells apart two events of one type.
func readStripeNews(e *event, o, before any) {
	status := text(o, "status")
	e.currency = text(o, "currency")
	switch e.about {
	case intent:
		e.whole, e.captured = number(o, "amount"), number(o, "amount_received")
	case "charge":
		e.whole, e.captured, e.refunded = number(o, "amount"), number(o, "amount_captured"), number(o, "amount_refunded")
		e.says += when(e.name == "charge.succeeded" && get(o, "captured") == false, " uncaptured")
	case session:
		e.whole = number(o, "amount_total")
		e.says += when(e.name == "checkout.session.completed" && text(o, "payment_status") == "unpaid", " unpaid")
	case "refund":
		e.part = number(o, "amount")
		e.says += when(status == "failed" || status == "canceled", " failed")
	case "dispute":
		e.part = number(o, "amount")
		e.says += when(e.name == "charge.dispute.closed", " "+status) + when(strings.HasPrefix(status, "warning_"), " inquiry")
	case "invoice":
		e.says += when(status == "paid" && has(o, "amount_paid") && number(o, "amount_paid") == 0, " for nothing")
		e.detail = text(o, "billing_reason")
	case subscription:
		readSubscription(e, o, before)
	}
}

func readSubscription(e *event, o, before any) {
	e.says += " " + text(o, "status") + when(get(o, "cancel_at") != nil || get(o, "cancel_at_period_end") == true, " ending")
	changed := func(path string) bool { return get(before, path) != nil && text(before, path) != text(o, path) }
	price := changed("items.data.0.price.id") || changed("plan.id")
	if changed("items.data.0.quantity") || changed("quantity") {
		e.plan.Quantity = cmp.Or(number(o, "items.data.0.quantity"), number(o, "quantity"))
		e.plan.Price = when(price, scenarios.OtherPrice)
	}
	switch {
	case before == nil:
	case changed("status"):
		e.detail = "was " + text(before, "status")
	case price || e.plan.Quantity != 0:
		e.detail = "plan"
	case changed("current_period_end") || changed("items.data.0.current_period_end"):
		e.detail = "period"
	case has(before, "cancel_at") || has(before, "cancel_at_period_end"):
		e.detail = "cancellation" + when(get(o, "cancel_at_period_end") == true, " at the period's end")
	default:
		e.detail = "other"
	}
}

func stripeSettings(kind scenarios.Subject, events []*event) (flow string, options map[string]string) {
	flow, options = "payment_intent", map[string]string{"thin": fmt.Sprint(strings.HasPrefix(events[0].name, "v1."))}
	hosted := slices.ContainsFunc(events, func(e *event) bool { return e.about == session })
	for _, e := range events {
		if apiVersion.MatchString(e.version) {
			options["api_version"] = e.version
		}
	}
	switch {
	case kind == scenarios.Subscription:
		flow, options["via"] = "subscription", cmp.Or(when(hosted, "checkout"), "api")
	case hosted:
		flow = "checkout"
	}
	return flow, options
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
