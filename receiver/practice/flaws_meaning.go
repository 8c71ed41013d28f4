package practice

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/hookvet/hookvet/receiver/internal/whatsapp"
	"github.com/hookvet/hookvet/receiver/practice/internal/store"
)

var meaningFlaws = []Entry{
	{
		Name: "partial-refund-mishandled", Rule: rightAmounts,
		About:   "Adds each `amount_refunded` to its total, although that field is a total already.",
		Fix:     "Copy `amount_refunded` from the newest charge, or add up refunds by their id.",
		replace: func(a *app) stages { return stages{decide: a.addingRunningTotals} },
	},
	{
		Name: "fulfils-before-paid", Flow: flowCheckout, Rule: noUnearnedEffect,
		About:   "Takes `checkout.session.completed` to mean paid. With a bank debit the money comes days later, or never.",
		Fix:     "Check `payment_status`, and fulfil on `checkout.session.async_payment_succeeded` too.",
		replace: func(a *app) stages { return stages{decide: a.completedMeansPaid} },
	},
	{
		Name: "late-outcome-unhandled", Rule: stateConverges,
		About:   "Has no handler for `refund.failed`, so an order stays refunded after the money has come back.",
		Fix:     "Handle the events that report how a refund or a delayed payment ended.",
		replace: func(a *app) stages { return stages{accept: a.inRequest, screen: a.ignoring(refundFailed)} },
	},
	{
		Name: "amount-not-checked", Rule: noUnearnedEffect, Verdict: verdictWarn,
		About:   "Fulfils any successful payment that names the order, whatever its amount and currency.",
		Fix:     "Compare the amount received and its currency with the order's before fulfilling.",
		replace: func(a *app) stages { return stages{fulfil: a.fulfilAnyAmount} },
	},
	{
		Name: "minor-units-assumed", Rule: rightAmounts,
		About:   "Divides every amount by 100, so 1000 yen is recorded as 10.",
		Fix:     "Keep amounts in minor units, and look up the currency's decimals to show them.",
		replace: func(a *app) stages { return stages{fulfil: a.recordingHundredths} },
	},
	{
		Name: "wrong-record-matched", Flow: flowSubscription, Rule: stateConverges,
		About:   "Finds the plan by customer, so the end of any of the customer's subscriptions ends this one.",
		Fix:     "Match on the subscription's id.",
		replace: func(a *app) stages { return stages{match: a.findByCustomer, decide: a.anySubscriptionCounts} },
	},
	{
		Name: "foreign-event-applied", Flow: flowInbound, Rule: noUnearnedEffect,
		About:   "Books messages sent to any number that shares its Meta app, because they are all signed alike.",
		Fix:     "Compare `metadata.phone_number_id`, or Stripe's `account`, with your own.",
		replace: func(*app) stages { return stages{screen: func(n notice) bool { return !n.Test }} },
	},
	{
		Name: "unknown-object-errors-forever", Rule: acceptsGenuine, Verdict: verdictWarn,
		About:   "Answers 500 to a payment that is not one of its orders, on every retry.",
		Fix:     "Acknowledge it. If it might only be early, store it and try again for a while.",
		replace: func(a *app) stages { return stages{accept: a.refuseUnknown(http.StatusInternalServerError)} },
		team:    team{AnyAccount: true},
	},
	{
		Name: "test-mode-event-processed", Rule: noUnearnedEffect,
		About:   "Takes any payment whose metadata names the order, and never looks at `livemode`, so a test payment earns a real ticket.",
		Fix:     "In production, acknowledge and ignore events whose `livemode` is false.",
		replace: func(a *app) stages { return stages{screen: a.isOurAccount, decide: a.anyPaymentCounts} },
	},
	{
		Name: "unknown-type-rejected", Rule: acceptsGenuine, Verdict: verdictWarn,
		About:   "Answers 400 to event types that it has never heard of, so Stripe keeps retrying them.",
		Fix:     "Answer 200 to every genuine event that you have no use for.",
		replace: func(a *app) stages { return stages{decode: a.rejectingUnknownTypes} },
	},
	{
		Name: "payload-shape-assumed", Flow: flowInbound, Rule: acceptsGenuine,
		About:   "Reads `contacts[0].profile.name`, and crashes on a message that comes without it.",
		Fix:     "Treat every field that the provider calls optional as optional.",
		replace: func(*app) stages { return stages{decode: decodeWhatsApp(greetingByName)} },
	},
}

func (a *app) addingRunningTotals(ctx context.Context, order store.Order, n notice) (store.Order, error) {
	after, err := a.believeOrAsk(ctx, order, n)
	after.Refunded = order.Refunded
	if n.Type == chargeRefunded {
		after.Refunded += n.Refunded
	}
	return after, err
}

func (a *app) completedMeansPaid(ctx context.Context, order store.Order, n notice) (store.Order, error) {
	if n.Type == sessionCompleted && n.Status == "" {
		n.Status, n.Paid, n.Currency = paid, order.Amount, order.Currency
	}
	return a.believeOrAsk(ctx, order, n)
}

func (a *app) fulfilAnyAmount(_ context.Context, c change) error {
	if !moneyTaken(c.after.Status) {
		return a.save(c.after)
	}
	return a.save(c.after, ticketFor(c.after))
}

func (a *app) recordingHundredths(ctx context.Context, c change) error {
	if c.notice.Paid == 0 || !moneyTaken(c.after.Status) || isOtherAttempt(c.after, c.notice) {
		return a.fulfilOnce(ctx, c)
	}
	earned := earnedByPayment(c.after, c.notice)
	c.after.Paid = fmt.Sprintf("%.2f %s", float64(c.notice.Paid)/100, c.notice.Currency)
	return a.save(c.after, earned...)
}

func (a *app) findByCustomer(_ context.Context, n notice) (string, error) {
	order, err := a.store.OrderOfCustomer(n.Customer)
	return order.ID, err
}

func (a *app) anySubscriptionCounts(ctx context.Context, order store.Order, n notice) (store.Order, error) {
	if ended(n.Status) {
		order.Status = n.Status
		return order, nil
	}
	return a.believeOrAsk(ctx, order, n)
}

func (a *app) anyPaymentCounts(ctx context.Context, order store.Order, n notice) (store.Order, error) {
	if n.Status == paid && order.Status == statusNew {
		return believe(order, n), nil
	}
	return a.believeOrAsk(ctx, order, n)
}

func (a *app) rejectingUnknownTypes(body []byte) ([]notice, error) {
	var event stripeEvent
	if json.Unmarshal(body, &event) == nil {
		if resource, _, _ := strings.Cut(event.Type, "."); !oneOf(resource, "payment_intent", "charge", "refund") {
			return nil, refusal{http.StatusBadRequest, errors.New("unhandled event type")}
		}
	}
	return a.provider.decode(body)
}

func greetingByName(value whatsapp.Value) []notice {
	notices := messageNotices(value)
	for i := range notices {
		notices[i].Text = value.Contacts[0].Profile.Name + ": " + notices[i].Text
	}
	return notices
}
