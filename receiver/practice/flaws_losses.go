package practice

import (
	"context"
	"errors"
	"sync"

	"github.com/hookvet/hookvet/receiver/practice/internal/store"
)

// A sweep would hide most of these, and the teams that have them have none.
var lossFlaws = []Entry{
	{
		Name: "marked-done-before-success", Rule: durableAck,
		About: "Marks an event as seen, then fetches the payment. If the fetch fails, the retry is taken for a copy.",
		Fix:   "Commit the marker together with the work, so that a failure takes both back.",
		replace: func(a *app) stages {
			return stages{accept: a.inRequest, guard: a.markFirst, decide: a.askProvider}
		},
		team: team{NoSweep: true},
	},
	{
		Name: "error-swallowed-with-2xx", Rule: durableAck,
		About:   "Logs a database error and answers 200, so the provider never retries.",
		Fix:     "Answer 5xx unless the event is stored or handled.",
		replace: func(a *app) stages { return stages{accept: a.swallowingErrors} },
		team:    team{NoSweep: true},
	},
	{
		Name: "ack-before-durable", Rule: durableAck,
		About:   "Answers 200 and stores the event a few milliseconds later. A crash in between loses it.",
		Fix:     "Commit the event to the inbox before answering.",
		replace: func(a *app) stages { return stages{accept: a.storingAfterwards} },
		team:    team{NoSweep: true},
	},
	{
		Name: "claim-never-released", Rule: acceptsGenuine,
		About:   "Flags the order as in progress and clears the flag afterwards. After a crash the flag stays, and every retry gets 409.",
		Fix:     "Use a lock that ends with the connection, or give the claim an expiry.",
		replace: func(a *app) stages { return stages{accept: a.inRequest, guard: a.claiming} },
		team:    team{NoSweep: true},
	},
	{
		Name: "busy-acked-and-dropped", Rule: stateConverges,
		About: "Answers 200 and does nothing when another request holds the order, although that one has older news.",
		Fix:   "Wait for the lock, or answer 409 so that the provider retries.",
		replace: func(a *app) stages {
			return stages{accept: a.inRequest, guard: a.unlessBusy(nil), decide: a.askProvider}
		},
		team: team{NoSweep: true},
	},
	{
		Name: "partial-work-not-retry-safe", Rule: durableAck,
		About:   "Commits the paid order, then sends the receipt. If the mail fails, the retry finds the order paid and sends nothing.",
		Fix:     "Write the mail to an outbox in the same transaction, and let a worker send it.",
		replace: func(a *app) stages { return stages{accept: a.inRequest, fulfil: a.saveThenSend} },
		team:    team{NoSweep: true},
	},
	{
		Name: "poison-item-blocks-others", Rule: noLostEffect,
		About:   "Works through its inbox strictly in turn and retries a failure for ever, so one event about an unknown order stops the rest.",
		Fix:     "Retry each event by itself, and set it aside after some attempts.",
		replace: func(a *app) stages { return stages{accept: a.strictlyInTurn()} },
		team:    team{NoSweep: true, AnyAccount: true},
	},
	{
		Name: "first-of-batch-only", Flow: flowInbound, Rule: noLostEffect,
		About:   "Reads `entry[0].changes[0].value.messages[0]` and nothing after it.",
		Fix:     "Loop over the entries, the changes and the messages.",
		replace: func(a *app) stages { return stages{decode: a.firstOnly} },
	},
}

func (a *app) markFirst(ctx context.Context, n notice, rest step) error {
	if n.Key != "" {
		if first, err := a.store.Mark(n.Order, n.Key); !first {
			return err
		}
	}
	return a.oneAtATime(ctx, n, rest)
}

func (a *app) swallowingErrors(ctx context.Context, n notice) error {
	if err := a.storeThenWork(ctx, n); err != nil {
		a.log.Error("could not store the event", "error", err)
	}
	return nil
}

func (a *app) storingAfterwards(_ context.Context, n notice) error {
	a.spawn(func(ctx context.Context) {
		for range 3 { // connect, begin, insert
			roundTrip()
		}
		a.retry(ctx, "store a notice", func() error { return a.storeThenWork(ctx, n) })
	})
	return nil
}

func (a *app) claiming(ctx context.Context, n notice, rest step) error {
	const claim = "in progress"
	claimed, err := a.store.Mark(n.Order, claim)
	if err != nil {
		return err
	}
	if !claimed {
		return errBusy
	}
	roundTrip()
	err = a.oneAtATime(ctx, n, rest)
	roundTrip()
	return errors.Join(err, a.store.Unmark(n.Order, claim))
}

func (a *app) strictlyInTurn() step {
	var consumer sync.Mutex
	return func(_ context.Context, n notice) error {
		return a.enqueue(n, func(ctx context.Context, job store.Job) {
			consumer.Lock()
			defer consumer.Unlock()
			a.retry(ctx, "handle the head of the queue", func() error { return a.handleJob(ctx, job) })
			a.retry(ctx, "close an inbox row", func() error { return a.store.Handled(job) })
		})
	}
}
