package practice

import (
	"context"
	"net/http"

	"github.com/hookvet/hookvet/receiver/practice/internal/store"
)

const (
	providerStripe   = "stripe"
	providerWhatsApp = "whatsapp"

	flowPaymentIntent = "payment_intent"
	flowCheckout      = "checkout"
	flowSubscription  = "subscription"
	flowInbound       = "inbound"
	flowStatus        = "status"
)

// flowsOf lists each provider's flows, the default first.
var flowsOf = map[string][]string{
	providerStripe:   {flowPaymentIntent, flowCheckout, flowSubscription},
	providerWhatsApp: {flowInbound, flowStatus},
}

// provider is a wire format.
type provider struct {
	verify func(header http.Header, body []byte) error
	decode func(body []byte) ([]notice, error)
}

// weight is how a notice compares with what is known of its order.
type weight int

const (
	stale   weight = iota // it adds nothing
	newer                 // it is certainly later
	unclear               // only the provider can tell
)

// flow is one kind of business.
type flow struct {
	weigh func(order store.Order, n notice) weight
	// earned lists all that the order is entitled to by now.
	earned func(order store.Order, n notice) []benefit
	// fetch asks the provider how the order stands. WhatsApp has no such call.
	fetch func(ctx context.Context, order store.Order) (notice, error)
	// trace, if set, finds the order of an object that no order names.
	trace func(ctx context.Context, n notice) (string, error)
	// open, if set, makes the order for a notice that has none.
	open func(n notice) store.Order
}

func (a *app) flowNamed(name string) (provider, flow) {
	switch name {
	case flowInbound:
		return provider{a.verifyWhatsApp, decodeWhatsApp(messageNotices)},
			flow{weigh: weighMessage, earned: earnedByMessage, open: openBooking}
	case flowStatus:
		return provider{a.verifyWhatsApp, decodeWhatsApp(statusNotices)},
			flow{weigh: weighStatus, earned: earnedByStatus}
	case flowSubscription:
		return provider{a.verifyStripe, decodeStripe(subscriptionEvents)},
			flow{weigh: weighSubscription, earned: earnedBySubscription, fetch: a.fetchSubscription}
	default:
		return provider{a.verifyStripe, decodeStripe(paymentEvents)},
			flow{weigh: weighPayment, earned: earnedByPayment, fetch: a.fetchPayment, trace: a.tracePayment}
	}
}
