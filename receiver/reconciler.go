package receiver

import (
	"context"
	"time"

	"github.com/stripe/stripe-go/v85"
)

const (
	pageSize = 100
	// sweepOverlap covers clock skew, and events that Stripe lists some time after their timestamp.
	sweepOverlap = time.Hour
)

func (s *service) reconcileOnTimer(ctx context.Context) {
	if !s.settings.Stripe.enabled() || s.settings.ReconcileEvery == 0 {
		return
	}
	for sleep(ctx, s.settings.ReconcileEvery) {
		if err := s.reconcile(ctx); err != nil && ctx.Err() == nil {
			s.log.Warn("reconciling failed", "error", err)
		}
	}
}

// reconcile puts Stripe's events since the last complete sweep into the inbox,
// as if they had been delivered. They meet the same key and the same guard, so
// a sweep can race a delivery or another sweep. WhatsApp has no such list.
func (s *service) reconcile(ctx context.Context) error {
	var lastSweep, thisSweep time.Time
	if err := s.db.QueryRow(ctx, `SELECT swept_at, now() FROM reconciler`).Scan(&lastSweep, &thisSweep); err != nil {
		return err
	}
	events := s.stripe.V1Events.List(ctx, &stripe.EventListParams{
		ListParams:   stripe.ListParams{Limit: stripe.Int64(pageSize)},
		CreatedRange: &stripe.RangeQueryParams{GreaterThanOrEqual: lastSweep.Add(-sweepOverlap).Unix()},
		Types:        stripe.StringSlice(stripeEventTypes),
	})
	var batch []news
	for event, err := range events.All(ctx) {
		if err != nil {
			return stripeFailure(err)
		}
		if batch = append(batch, s.settings.Stripe.split(event.LastResponse.RawJSON)...); len(batch) >= pageSize {
			if err := s.store(ctx, s.db, batch); err != nil {
				return err
			}
			batch = nil
		}
	}
	if err := s.store(ctx, s.db, batch); err != nil {
		return err
	}
	_, err := s.db.Exec(ctx, `UPDATE reconciler SET swept_at = greatest(swept_at, $1)`, thisSweep)
	return err
}
