package engine

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/hookvet/hookvet/internal/harness/discrepancy"
	"github.com/hookvet/hookvet/internal/harness/wait"
)

const (
	// The pause before a retry doubles from the first of these to the second, and then grows slowly.
	firstBackoff, usualBackoff = 20 * time.Millisecond, time.Second
	// leastTries is how often a delivery that is refused gets tried, however short of time a crowded run leaves it.
	leastTries = 8
)

// retry is when a delivery that has not been acknowledged is tried again.
type retry struct {
	since, due time.Time
	backoff    time.Duration
}

// WillResend reports whether the provider would try the delivery again.
func (d *Delivery) WillResend() bool {
	return d.last != nil && d.How.Forge == "" && d.last.isRetried(d.tries)
}

// isRetried follows the provider's rule, except that a rate limit is hookvet's own doing.
func (a *Attempt) isRetried(try int) bool {
	return a.Reply.Status == http.StatusTooManyRequests || a.delivery.play.Traits.Resends(a.Reply, try, a.endpoint.URL)
}

// RetryIfRefused has the delivery tried again, for as long as its play lasts and the provider would.
func (d *Delivery) RetryIfRefused() {
	s := d.owner
	s.mu.Lock()
	defer s.mu.Unlock()
	if !d.WillResend() {
		return
	}
	d.since = time.Now()
	d.postpone()
	s.unacknowledged = append(s.unacknowledged, d)
	if s.hastened.Notify(); !s.retrying {
		s.retrying = true
		s.play.busy.Go(func() { s.retry(s.play.retrying) })
	}
}

func (d *Delivery) postpone() {
	d.backoff = min(max(2*d.backoff, firstBackoff), max(usualBackoff, time.Since(d.since)/16))
	d.due = time.Now().Add(d.backoff)
}

// retry tries the subject's deliveries in order as they fall due, until none is left.
func (s *Subject) retry(ctx context.Context) {
	var next *Delivery
	soonest := func() time.Time {
		s.mu.Lock()
		defer s.mu.Unlock()
		next = slices.MinFunc(s.unacknowledged, func(a, b *Delivery) int { return a.due.Compare(b.due) })
		return next.due
	}
	for more := true; more; {
		if wait.Until(ctx, soonest, wait.Nothing, &s.hastened); ctx.Err() != nil {
			return
		}
		acked := next.Try(ctx).Acked
		s.mu.Lock()
		if next.postpone(); !next.WillResend() {
			s.unacknowledged = slices.DeleteFunc(s.unacknowledged, func(d *Delivery) bool { return d == next })
		}
		more = len(s.unacknowledged) > 0
		s.retrying = more
		s.mu.Unlock()
		if acked {
			s.stir()
		}
		s.play.changed.Notify()
	}
}

// hastenLocked makes the subject's retries due, and their backoff short again. The caller holds mu.
func (s *Subject) hastenLocked() {
	for _, d := range s.unacknowledged {
		d.backoff, d.due = 0, time.Now()
	}
	s.hastened.Notify()
}

func (s *Subject) hasten() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hastenLocked()
}

// retrying reports whether any delivery that passes the test is still to be tried again.
func (s *Subject) isRetrying(test func(*Delivery) bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.unacknowledged, test)
}

// isOwedRetry reports whether hookvet has hung up on a delivery, and has yet to try it again.
func (s *Subject) isOwedRetry() bool {
	return s.isRetrying(func(d *Delivery) bool { return d.How.LoseAck && d.tries == 1 })
}

func hardlyTried(d *Delivery) bool {
	status := d.last.Reply.Status
	return d.tries < leastTries && status != 0 && status != http.StatusTooManyRequests
}

// refusals lists the deliveries whose acknowledgement is worth waiting for. The refusal
// of an event of no use would be only a warning, so that is waited for only if all are asked for.
func (s *Subject) refusals(all bool) []discrepancy.Discrepancy {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.unacknowledged) == 0 {
		return nil
	}
	return s.worthWaitingFor(slices.DeleteFunc(s.trace.Refusals(), func(d discrepancy.Discrepancy) bool {
		a := d.Record.Attempt
		retried := slices.ContainsFunc(s.unacknowledged, func(other *Delivery) bool { return other.id == a.Delivery })
		return !retried || !all && a.Status != 0 && a.Status != http.StatusTooManyRequests && s.trace.Unusable(a) != ""
	}))
}

// Retrying reports whether the subject has a delivery that is still to be acknowledged.
func (s *Subject) Retrying() bool { return len(s.refusals(false)) > 0 }
