package runner

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/hookvet/hookvet/scenarios"
)

// realWait stands in for a wait where the story cannot be backdated. It is long
// enough to tell an event's time from its arrival's on a clock of seconds.
const realWait = 3 * time.Second

// backdates reports whether a story may have begun in the past. It may not if
// setup makes a row that is stamped now, since no event precedes its order.
func (p *Plan) backdates() bool {
	return p.Traits.Tick == 0 || len(p.Config.Setup) == 0 || p.Config.Uses(p.Config.Setup, "created_at")
}

// tick is the provider time between two changes.
func (p *Plan) tick() time.Duration {
	if p.backdates() {
		return max(p.Traits.Tick, time.Second)
	}
	return p.Traits.Tick
}

// headStart is how long ago the story must have begun for all of it to be past.
func (p *play) headStart() time.Duration {
	if !p.backdates() {
		return 0
	}
	start := p.tick()
	for step := range scenarios.Walk(p.scenario.Steps) {
		switch step := step.(type) {
		case scenarios.Change:
			start += p.tick()
		case scenarios.Wait:
			if !step.Real {
				start += step.For.Truncate(p.tick())
			}
		}
	}
	return start
}

// timeOf gives a change its provider time, and waits if that has not yet come.
func (p *player) timeOf(ctx context.Context, change scenarios.Change) (time.Time, error) {
	story := p.ledger.Story(p.id)
	if change.SameTime && len(story.Entries) > 0 {
		return story.UpdatedAt(), nil
	}
	earliest := story.UpdatedAt().Add(p.tick())
	at, now := earliest.Add(p.waited.Truncate(p.tick())), time.Now().Truncate(p.tick())
	p.waited = 0
	if at.After(now) || p.leftToSweep(change) {
		at = slices.MaxFunc([]time.Time{earliest, now}, time.Time.Compare)
	}
	// What the receiver saw unchanged at some moment cannot have changed before it.
	seen := p.api.Shown(p.id)
	if !p.backdates() && p.setUpAt.After(seen) {
		seen = p.setUpAt
	}
	if p.Traits.Tick > 0 && !at.After(seen) {
		at, p.inPresent = seen.Truncate(p.tick()).Add(p.tick()), true
	}
	return at, pause(ctx, time.Until(at))
}

// leftToSweep reports whether a sweep should find a change, which it can by a
// cursor only if the change carries real time.
func (p *play) leftToSweep(change scenarios.Change) bool {
	var last scenarios.Change
	for step := range scenarios.Walk(p.scenario.Steps) {
		switch step := step.(type) {
		case scenarios.Change:
			last = step
		case scenarios.Reconcile:
			if last == change {
				return true
			}
		case scenarios.Drop:
			if p.contract.Lookup && slices.Contains(step.Events, change.Label()) {
				return true
			}
		}
	}
	return false
}

// wait lets provider time pass.
func (p *play) wait(ctx context.Context, step scenarios.Wait) error {
	var wall time.Duration
	if step.Real {
		wall = step.For
	} else if !p.backdates() || slices.ContainsFunc(p.players, func(pl *player) bool { return pl.inPresent }) {
		wall = min(step.For, realWait)
	}
	p.watchFor(ctx, wall)
	return p.each(func(pl *player) error {
		pl.waited += step.For
		if step.Real {
			return nil
		}
		return pl.age(ctx, step.For)
	})
}

// lag is how long the receiver takes from a delivery to its effect, in a clean story.
type lag struct {
	mu sync.Mutex
	// longest is the longest while the receiver had little else to do.
	longest, shortest time.Duration
	// crowded is the longest under our own load. It counts until that load has had time to drain.
	crowded      time.Duration
	crowdedUntil time.Time
}

// leastWatch is the shortest time in which nothing happening means anything.
const leastWatch = 250 * time.Millisecond

// lagsToWatch is how many lags "several" are.
const lagsToWatch = 3

func (l *lag) observe(took time.Duration, crowded bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.shortest = min(cmp.Or(l.shortest, took), took)
	switch now := time.Now(); {
	case !crowded:
		l.longest = max(l.longest, took)
	case took > l.crowded || now.After(l.crowdedUntil):
		l.crowded, l.crowdedUntil = took, now.Add(lagsToWatch*took)
	}
}

// several is "several lags".
func (l *lag) several() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Now().Before(l.crowdedUntil) {
		return max(lagsToWatch*max(l.longest, l.crowded), leastWatch)
	}
	return max(lagsToWatch*l.longest, leastWatch)
}

// unloaded is how long the receiver takes when it has nothing else to do.
func (l *lag) unloaded() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	return max(l.shortest, time.Millisecond)
}

// pause waits, or returns why the context ended.
func pause(ctx context.Context, d time.Duration) error {
	if d > 0 {
		timer := time.NewTimer(d)
		defer timer.Stop()
		select {
		case <-timer.C:
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}

func acquire(ctx context.Context, slots chan struct{}) error {
	select {
	case slots <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func release(slots chan struct{}) { <-slots }
