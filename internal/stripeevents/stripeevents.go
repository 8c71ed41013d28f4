// Package stripeevents holds what both the simulator and the importer must know of Stripe's event types.
package stripeevents

import (
	"slices"
	"strings"
)

// repeatable lists the events, other than updates, that may rightly come twice for one object.
var repeatable = []string{
	"payment_intent.processing", "payment_intent.payment_failed", "charge.refunded", "invoice.payment_failed", "invoice.upcoming",
	"payment_intent.requires_action", "invoice.payment_action_required", "customer.subscription.trial_will_end",
	"customer.subscription.paused", "customer.subscription.resumed",
}

// OnceOnly reports whether a receiver can know a second event of this type, about the same object, for a duplicate.
func OnceOnly(eventType string) bool {
	return !strings.HasSuffix(eventType, ".updated") && !slices.Contains(repeatable, eventType)
}
