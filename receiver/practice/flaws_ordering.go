package practice

import (
	"context"
	"time"

	"github.com/hookvet/hookvet/receiver/practice/internal/store"
)

var orderingFlaws = []Entry{
	{
		Name: "stale-snapshot-overwrites", Rule: noStateRegression,
		About:   "Copies the status from whichever event arrived last.",
		Fix:     "Allow only the transitions that the lifecycle allows, and fetch the object when the order of two events is unclear.",
		replace: func(a *app) stages { return stages{decide: a.lastArrivalWins} },
	},
	{
		Name: "same-second-tie", Flow: flowSubscription, Rule: stateConverges,
		About:   "Ignores an event unless its `created` is later than the last one's. Two in one second lose the second.",
		Fix:     "On a tie, fetch the object. Neither `>` nor `>=` is right for both orders of arrival.",
		replace: func(a *app) stages { return stages{decide: a.laterSecondWins} },
	},
	{
		Name: "old-attempt-failure-overrides-success", Flow: flowCheckout, Rule: stateConverges,
		About:   "Cancels the order when any of its sessions expires, even if another one was paid.",
		Fix:     "Store which attempt is the order's own, and never let a failure undo a payment.",
		replace: func(a *app) stages { return stages{decide: a.anyExpiryCancels} },
	},
	{
		Name: "arrival-time-as-event-time", Flow: flowInbound, Rule: eventTime,
		About: "Stamps a message with its own clock, so one that was held up for hours looks new.",
		Fix:   "Store the message's `timestamp`, and keep the time of arrival in another column.",
		replace: func(a *app) stages {
			return stages{decode: a.rewriting(func(n notice) notice { n.At = time.Now().Unix(); return n })}
		},
	},
}

func (a *app) lastArrivalWins(ctx context.Context, order store.Order, n notice) (store.Order, error) {
	if n.Status == "" || isOtherAttempt(order, n) {
		return a.believeOrAsk(ctx, order, n)
	}
	return believe(order, n), nil
}

func (a *app) laterSecondWins(ctx context.Context, order store.Order, n notice) (store.Order, error) {
	switch {
	case n.Object != order.Object:
		return a.believeOrAsk(ctx, order, n)
	case n.At > order.EventAt:
		return believe(order, n), nil
	default:
		return order, nil
	}
}

func (a *app) anyExpiryCancels(ctx context.Context, order store.Order, n notice) (store.Order, error) {
	if n.Status == canceled {
		order.Status = canceled
		return order, nil
	}
	return a.believeOrAsk(ctx, order, n)
}
