package practice

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/hookvet/hookvet/receiver/practice/internal/store"
)

// stages are the replaceable steps of the pipeline, in the order they run.
type stages struct {
	// admit is the middleware in front of the webhook endpoint.
	admit func(next http.Handler) http.Handler
	// verify checks a delivery's signature.
	verify func(header http.Header, body []byte) error
	// decode turns a body into the notices that the shop has a use for.
	decode func(body []byte) ([]notice, error)
	// screen reports whether a notice is meant for this account and mode.
	screen func(n notice) bool
	// accept is all that happens to a notice before the acknowledgement.
	accept step
	// match finds the id of the order that a notice is about.
	match func(ctx context.Context, n notice) (string, error)
	// guard decides whether and when the rest of the pipeline runs.
	guard guard
	// decide returns the order as it stands after the notice.
	decide decider
	// fulfil stores a change and does what it earned.
	fulfil func(ctx context.Context, c change) error
	// sweep catches up with what was never delivered.
	sweep func(ctx context.Context) error
}

type (
	step    func(ctx context.Context, n notice) error
	guard   func(ctx context.Context, n notice, rest step) error
	decider func(ctx context.Context, order store.Order, n notice) (store.Order, error)
)

// change is what a notice did to an order.
type change struct {
	notice        notice
	before, after store.Order
}

// correctStages is the pipeline with nothing replaced.
func (a *app) correctStages() stages {
	return stages{
		admit:  limitBody(maxBodyBytes),
		verify: a.provider.verify,
		decode: a.provider.decode,
		screen: a.isOurs,
		accept: a.storeThenWork,
		match:  a.findOrder,
		guard:  a.oneAtATime,
		decide: a.believeOrAsk,
		fulfil: a.fulfilOnce,
		sweep:  a.replayUndelivered,
	}
}

// replace swaps in the stages that other sets, and returns their names.
func (s *stages) replace(other stages) (names []string) {
	swap := func(name string, set bool, assign func()) {
		if set {
			names = append(names, name)
			assign()
		}
	}
	swap("admit", other.admit != nil, func() { s.admit = other.admit })
	swap("verify", other.verify != nil, func() { s.verify = other.verify })
	swap("decode", other.decode != nil, func() { s.decode = other.decode })
	swap("screen", other.screen != nil, func() { s.screen = other.screen })
	swap("accept", other.accept != nil, func() { s.accept = other.accept })
	swap("match", other.match != nil, func() { s.match = other.match })
	swap("guard", other.guard != nil, func() { s.guard = other.guard })
	swap("decide", other.decide != nil, func() { s.decide = other.decide })
	swap("fulfil", other.fulfil != nil, func() { s.fulfil = other.fulfil })
	swap("sweep", other.sweep != nil, func() { s.sweep = other.sweep })
	return names
}

// receive takes one delivery as far as its acknowledgement.
func (a *app) receive(ctx context.Context, header http.Header, body []byte) error {
	if err := a.stages.verify(header, body); err != nil {
		return refusal{http.StatusBadRequest, fmt.Errorf("signature: %w", err)}
	}
	return a.forEachNotice(ctx, body, a.stages.accept)
}

// forEachNotice runs next on all of a body's notices that are ours, even if some fail.
func (a *app) forEachNotice(ctx context.Context, body []byte, next step) error {
	notices, err := a.stages.decode(body)
	if errors.Is(err, errUnreadable) {
		a.log.Warn("set aside", "error", err) // a retry would bring the same bytes
		err = nil
	}
	for _, n := range notices {
		if a.stages.screen(n) {
			err = errors.Join(err, next(ctx, n))
		}
	}
	return err
}

// errUnreadable marks a genuine body that cannot be understood.
var errUnreadable = errors.New("unreadable event")

// handle runs the stages that follow accept. It is safe to repeat.
func (a *app) handle(ctx context.Context, n notice) (err error) {
	if n.Order, err = a.stages.match(ctx, n); err != nil {
		return err
	}
	return a.stages.guard(ctx, n, a.apply)
}

// handleKnown is handle, for callers to whom an unknown order is somebody else's.
func (a *app) handleKnown(ctx context.Context, n notice) error {
	if err := a.handle(ctx, n); !errors.Is(err, store.ErrNoOrder) {
		return err
	}
	return nil
}

func (a *app) apply(ctx context.Context, n notice) error {
	before, err := a.store.Order(n.Order)
	if errors.Is(err, store.ErrNoOrder) && a.flow.open != nil {
		before, err = a.flow.open(n), nil
	}
	if err != nil {
		return err
	}
	after, err := a.stages.decide(ctx, before, n)
	if err != nil {
		return err
	}
	return a.stages.fulfil(ctx, change{notice: n, before: before, after: after})
}

func (a *app) isOurs(n notice) bool { return !n.Test && a.isOurAccount(n) }

// isOurAccount relies on Stripe naming an account only if it is a connected one.
func (a *app) isOurAccount(n notice) bool { return n.Account == "" || n.Account == a.settings.account }

func (a *app) findOrder(ctx context.Context, n notice) (string, error) {
	if n.Order != "" {
		return n.Order, nil
	}
	order, err := a.store.OrderOf(n.Object)
	if errors.Is(err, store.ErrNoOrder) && a.flow.trace != nil {
		return a.flow.trace(ctx, n)
	}
	return order.ID, err
}

// oneAtATime keeps an order to one caller from the read, through any call to
// the provider, to the commit.
func (a *app) oneAtATime(ctx context.Context, n notice, rest step) error {
	defer a.locks.lock(n.Order)()
	return rest(ctx, n)
}

// believeOrAsk takes a notice at its word only where the lifecycle proves it
// newer than the order. No timestamp decides anything, so ties do not matter.
func (a *app) believeOrAsk(ctx context.Context, order store.Order, n notice) (store.Order, error) {
	switch a.flow.weigh(order, n) {
	case newer:
		return believe(order, n), nil
	case unclear:
		return a.askProvider(ctx, order, n)
	default:
		return order, nil
	}
}

func (a *app) askProvider(ctx context.Context, order store.Order, _ notice) (store.Order, error) {
	current, err := a.flow.fetch(ctx, order)
	if err != nil {
		return order, fmt.Errorf("fetch the object of order %s: %w", order.ID, err)
	}
	return believe(order, current), nil
}

// fulfilOnce leaves it to the unique key on benefits to drop what was granted before.
func (a *app) fulfilOnce(_ context.Context, c change) error {
	if c.after == c.before && c.notice.Invoice == "" {
		return nil
	}
	return a.save(c.after, a.flow.earned(c.after, c.notice)...)
}
