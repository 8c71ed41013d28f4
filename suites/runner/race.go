package runner

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/hookvet/hookvet/internal/gate"
	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
	"github.com/hookvet/hookvet/simulator"
)

// A span is the time for which one party to a race was at work.
type span struct{ from, to time.Time }

// A heat is one subject's race.
type heat struct {
	*play
	mu       sync.Mutex
	requests []span
	actions  []span
	over     sync.WaitGroup
}

// arm readies deliveries for release at one instant. answered is called as each status arrives.
func (h *heat) arm(ctx context.Context, deliveries route, answered func(status int)) *simulator.Volley {
	attempts := make([]*attempt, len(deliveries))
	for i, d := range deliveries {
		_ = h.pace.Wait(ctx)
		attempts[i] = h.attempt(d)
	}
	h.over.Add(len(attempts))
	return simulator.Arm(ctx, len(attempts), func(i int) *simulator.Shot {
		return h.sender.Prepare(ctx, attempts[i].endpoint.URL, attempts[i].request)
	}, func(i int, shot *simulator.Shot) {
		defer h.over.Done()
		if reply := attempts[i].await(ctx, shot, answered); reply.Status != 0 {
			h.note(&h.requests, span{reply.Sent, reply.Sent.Add(reply.Took)})
		}
	})
}

func (h *heat) note(spans *[]span, s span) {
	h.mu.Lock()
	defer h.mu.Unlock()
	*spans = append(*spans, s)
}

// act runs a party to the race that is no delivery. It may fail: losing a race is no error.
func (h *heat) act(do func()) {
	h.over.Go(func() {
		began := time.Now()
		do()
		h.note(&h.actions, span{began, time.Now()})
	})
}

// finish waits for the race to end, and records whether it was one.
func (h *heat) finish(pl *player, began time.Time) {
	h.over.Wait()
	// A receiver that answers first is at work on an event for about a lag.
	working := func(s span) span { return span{s.from, s.to.Add(h.lag.unloaded())} }
	parties, rivals := h.actions, slices.Clone(h.actions)
	if len(parties) == 0 {
		parties, rivals = h.requests, h.requests
	} else {
		for _, request := range h.requests {
			rivals = append(rivals, working(request))
		}
	}
	fault := &history.Fault{Kind: history.Race, Began: began.UTC(), Missed: "the parties to the race were never at work together"}
	for i, a := range parties {
		for j, b := range rivals {
			if i != j && a.from.Before(b.to) && b.from.Before(a.to) {
				fault.Missed = ""
			}
		}
	}
	pl.record(&history.Record{Fault: fault})
}

// race runs steps against one another, for one subject at a time.
func (p *play) race(ctx context.Context, steps []scenarios.Step) error {
	lanes := map[*player]route{}
	var actions []string
	for _, step := range steps {
		switch step := step.(type) {
		case scenarios.Deliver:
			routes, err := p.pack(step)
			if err != nil {
				return err
			}
			for _, r := range routes {
				if len(r) > 0 {
					lanes[r.owner()] = append(lanes[r.owner()], r...)
				}
			}
		case scenarios.Do:
			actions = append(actions, step.Action)
		}
	}
	p.suspicious, p.demand = true, scenarios.Expect{}
	if scenarios.Has[scenarios.Reconcile](steps) {
		p.fly(func() { p.raceSweep(ctx, lanes, actions) })
	} else {
		p.fly(func() {
			for _, pl := range p.players {
				if ctx.Err() == nil && len(lanes[pl])+len(actions) > 0 {
					pl.runHeat(ctx, lanes[pl], actions)
				}
			}
		})
	}
	p.land(ctx)
	p.linger(ctx)
	return nil
}

// runHeat runs one subject's race. Each subject starts it a little differently,
// since nobody knows where the receiver's window lies.
func (p *player) runHeat(ctx context.Context, lane route, actions []string) {
	h, began := &heat{play: p.play}, time.Now()
	volley := h.arm(ctx, lane.ledBy(p.index, p.bystanders), nil)
	p.departed.Store(time.Now().UnixNano())
	start := func() {
		for _, name := range actions {
			h.act(func() { _ = p.run(ctx, name, nil) })
		}
	}
	switch {
	case len(actions) == 0:
		volley.Release()
	case p.index%3 == 0:
		start()
		volley.Release()
	case p.index%3 == 1:
		// The webhook lands as the action hears from the API, just before it writes.
		asked, done, first := p.api.HoldNext(p.id), make(chan struct{}), actions[0]
		h.act(func() {
			defer close(done)
			_ = p.run(ctx, first, nil)
		})
		actions = actions[1:]
		start()
		p.releaseWhen(ctx, volley, asked, done)
	default:
		volley.Release()
		_ = pause(ctx, p.lag.unloaded()*time.Duration(p.index)/time.Duration(p.size))
		start()
	}
	h.finish(p, began)
}

// releaseWhen releases a volley together with a held reply of the API, or when there will be none.
func (p *play) releaseWhen(ctx context.Context, volley *simulator.Volley, asked *gate.Closure, over <-chan struct{}) {
	patience, cancel := context.WithTimeout(ctx, p.lag.several())
	defer cancel()
	select {
	case <-asked.Met():
	case <-over:
	case <-patience.Done():
	}
	volley.Release()
	asked.End()
}

// raceSweep runs one sweep, and releases each subject's deliveries as the sweep learns of that subject.
func (p *play) raceSweep(ctx context.Context, lanes map[*player]route, actions []string) {
	began, swept := time.Now(), make(chan struct{})
	var armed, ended sync.WaitGroup
	var sweep span
	for _, pl := range p.players {
		armed.Add(1)
		ended.Go(func() {
			h := &heat{play: p}
			volley, asked := h.arm(ctx, lanes[pl].ledBy(pl.index, p.bystanders), nil), p.api.HoldNext(pl.id)
			armed.Done()
			p.releaseWhen(ctx, volley, asked, nil)
			for _, name := range actions {
				h.act(func() { _ = pl.run(ctx, name, nil) })
			}
			released := time.Now()
			<-swept
			// A sweep that answers at once and works on is known to be at work by its call.
			if closed(asked.Met()) {
				h.note(&h.actions, span{sweep.from, slices.MaxFunc([]time.Time{sweep.to, released}, time.Time.Compare)})
			} else {
				h.note(&h.actions, sweep)
			}
			h.finish(pl, began)
		})
	}
	armed.Wait()
	sweep.from = time.Now()
	_ = p.triggerSweep(ctx, []*play{p}, p.players)
	sweep.to = time.Now()
	close(swept)
	ended.Wait()
}

// ledBy puts the copies of one event first, another for each turn. The first
// requests of a volley meet most closely, so bystanders go last; but on every
// other turn they lead, to have all of the receiver's threads awake for the rest.
func (r route) ledBy(turn int, bystanders []string) route {
	var leaders []string
	for _, d := range r {
		if first := d.parcels[0]; !slices.Contains(leaders, first.ID) && !slices.Contains(bystanders, first.Type) {
			leaders = append(leaders, first.ID)
		}
	}
	place := func(d *delivery) int {
		if i := slices.Index(leaders, d.parcels[0].ID); i >= 0 {
			return (i + turn) % len(leaders)
		}
		if turn%2 == 1 {
			return -1
		}
		return len(leaders)
	}
	slices.SortStableFunc(r, func(a, b *delivery) int { return place(a) - place(b) })
	return r
}

// stagger spreads each subject's copies over the time from delivery to effect.
func (p *play) stagger(ctx context.Context, routes []route) {
	p.fly(func() {
		for i, r := range routes {
			h, began, copies := &heat{play: p}, time.Now(), max(r[0].how.Copies, 2)
			volleys := make([]*simulator.Volley, copies)
			var arming sync.WaitGroup
			for nth := range volleys {
				copyOf := slices.DeleteFunc(slices.Clone(r), func(d *delivery) bool { return d.parcels[0].copy != nth })
				arming.Go(func() { volleys[nth] = h.arm(ctx, copyOf, nil) })
			}
			arming.Wait()
			// Each subject's copies fall a little later than the last one's, so that together they leave no hole.
			gap, start := p.lag.unloaded()/time.Duration(copies-1), time.Now()
			for nth, volley := range volleys {
				if nth > 0 {
					_ = pause(ctx, time.Until(start.Add(gap*time.Duration(nth-1)+gap*time.Duration(i+1)/time.Duration(len(routes)))))
				}
				volley.Release()
			}
			h.over.Wait()
			h.actions = slices.Clone(h.requests[:min(1, len(h.requests))])
			h.requests = h.requests[len(h.actions):]
			h.finish(r.owner(), began)
		}
	})
	p.land(ctx)
}
