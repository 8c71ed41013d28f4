package practice

import (
	"context"
	"errors"
)

var raceFlaws = []Entry{
	{
		Name: "early-event-dropped", Flow: flowStatus, Rule: stateConverges,
		About:   "Acknowledges a status whose message id it has not saved yet, and forgets it.",
		Fix:     "Keep an event about an unknown record and try it again, or answer with an error so that the provider does.",
		replace: func(a *app) stages { return stages{accept: a.inRequest} },
	},
	{
		Name: "webhook-races-redirect", Flow: flowCheckout, Rule: noDuplicateEffect,
		About:   "The return page and the webhook each fulfil an order they find unpaid, and only the webhook takes the lock.",
		Fix:     "Send both through one function, under one lock or one unique key.",
		replace: func(a *app) stages { return stages{guard: a.lockingWebhooksOnly, fulfil: a.fulfilOnTransition} },
	},
	{
		Name: "concurrent-create-same-parent", Flow: flowSubscription, Rule: stateConverges,
		About: "Whichever event finds the customer without a workspace creates one. Two at once create two.",
		Fix:   "Put a unique constraint on the shared record, and create it with an upsert.",
		replace: func(a *app) stages {
			return stages{accept: a.inRequest, guard: a.findOrCreateWorkspace, fulfil: a.fulfilInvoices}
		},
	},
	{
		Name: "refetch-race", Flow: flowSubscription, Rule: stateConverges,
		About:   "Fetches the subscription on every event, without a lock, so a slow reply overwrites a newer one.",
		Fix:     "Hold a lock on the record from before the fetch until the commit.",
		replace: func(a *app) stages { return stages{guard: unguarded, decide: a.askProvider} },
		team:    team{NoSweep: true},
	},
	{
		Name: "reconciler-races-live-path", Rule: noDuplicateEffect,
		About:   "The sweep loads the unpaid orders, asks Stripe, and fulfils those that are paid, even if a webhook has done so meanwhile.",
		Fix:     "Feed what the sweep finds through the webhook's own lock and key.",
		replace: func(a *app) stages { return stages{fulfil: a.fulfilOnTransition, sweep: a.sweepingUnlocked} },
	},
}

func (a *app) lockingWebhooksOnly(ctx context.Context, n notice, rest step) error {
	if n.Type == typeReturn {
		return rest(ctx, n)
	}
	return a.oneAtATime(ctx, n, rest)
}

// findOrCreateWorkspace needs the workspace before it has anything to lock.
func (a *app) findOrCreateWorkspace(ctx context.Context, n notice, rest step) error {
	exists, err := a.store.Marked(n.Order, workspace)
	if err != nil {
		return err
	}
	roundTrip()
	return a.oneAtATime(ctx, n, func(ctx context.Context, n notice) error {
		if !exists {
			if err := a.createWorkspace(n.Order); err != nil {
				return err
			}
		}
		return rest(ctx, n)
	})
}

func (a *app) createWorkspace(orderID string) error {
	order, err := a.store.Order(orderID)
	if err != nil {
		return err
	}
	if _, err := a.store.Mark(orderID, workspace); err != nil {
		return err
	}
	return a.save(order, benefit{kind: workspace})
}

func (a *app) fulfilInvoices(_ context.Context, c change) error {
	return a.save(c.after, creditsFor(c.after, c.notice)...)
}

// sweepingUnlocked settles the orders that were unpaid when it began, and then
// catches up with the other news.
func (a *app) sweepingUnlocked(ctx context.Context) error {
	unpaidOrders, err := a.store.OrdersWith(statusNew)
	if err != nil {
		return err
	}
	for _, order := range unpaidOrders {
		after, failure := a.askProvider(ctx, order, notice{})
		if failure == nil {
			failure = a.stages.fulfil(ctx, change{before: order, after: after})
		}
		err = errors.Join(err, failure)
	}
	return errors.Join(err, a.replayUndelivered(ctx))
}
