package runner

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
)

// sweepAge is how much older rows are made for a sweep that passes over recent ones.
const sweepAge = time.Hour

// reconcile plays a reconcile step: the receiver gets its chance at what was dropped.
func (p *play) reconcile(ctx context.Context) error {
	if !p.contract.Lookup {
		// Nobody can be asked, so a drop is a long outage followed by the provider's late retry.
		if err := p.deliverWhere(ctx, func(q *queued) bool { return q.dropped && !q.swept }); err != nil {
			return err
		}
	}
	if !p.contract.Sweeps {
		return nil
	}
	p.demand = scenarios.Expect{}
	if p.sweepers != nil {
		p.sweepers.join(ctx, p)
	} else {
		p.sweep(ctx, []*play{p})
	}
	return context.Cause(ctx)
}

// sweepers is a group of plays that share their sweeps. A sweep runs only when
// every play that is still going wants one, so it repairs nobody's evidence.
type sweepers struct {
	engine  *Engine
	mu      sync.Mutex
	playing int
	waiting []*play
	swept   chan struct{}
}

func (s *sweepers) join(ctx context.Context, p *play) {
	s.mu.Lock()
	if s.swept == nil {
		s.swept = make(chan struct{})
	}
	swept := s.swept
	s.waiting = append(s.waiting, p)
	s.sweepIfAllWait(ctx)
	<-swept
}

func (s *sweepers) leave(ctx context.Context) {
	if s != nil {
		s.mu.Lock()
		s.playing--
		s.sweepIfAllWait(ctx)
	}
}

// sweepIfAllWait is called with mu held, and releases it.
func (s *sweepers) sweepIfAllWait(ctx context.Context) {
	defer s.mu.Unlock()
	if len(s.waiting) > 0 && len(s.waiting) == s.playing {
		s.engine.sweep(ctx, s.waiting)
		close(s.swept)
		s.waiting, s.swept = nil, nil
	}
}

// sweep runs the receiver's sweep until the plays' subjects have caught up, or their time is over.
func (e *Engine) sweep(ctx context.Context, plays []*play) {
	began := time.Now()
	var players []*player
	var patience time.Duration
	for _, p := range plays {
		players, patience = append(players, p.players...), max(patience, p.patience())
	}
	for _, p := range players {
		p.mu.Lock()
		for _, n := range p.news {
			for _, q := range n.events {
				q.swept = q.swept || q.dropped
			}
		}
		p.mu.Unlock()
	}
	e.sweepUntil(ctx, plays, players, patience, func(p *player) bool { return !p.behind(newsList.told, scenarios.Expect{}) })
	// What is merely undelivered need not be found, but a sweep that finds it is given the time.
	all := func(l newsList) int { return len(l) }
	pollAll(ctx, plays, players, time.Now().Add(e.lag.several()), func(p *player) bool {
		return p.behind(newsList.told, scenarios.Expect{}) || !p.behind(all, scenarios.Expect{})
	})
	for _, p := range plays {
		if slices.ContainsFunc(p.players, func(pl *player) bool { return pl.behind(newsList.told, scenarios.Expect{}) }) {
			p.spent = time.Since(began)
		}
		p.afterSweep = true
	}
}

// sweepUntil triggers the sweep, and again for as long as each one brings more:
// a receiver may take a bounded number of objects at a time.
func (e *Engine) sweepUntil(ctx context.Context, plays []*play, behind []*player, patience time.Duration, done func(*player) bool) {
	deadline := time.Now().Add(e.contract.Within + patience)
	_, ages := e.Config.Actions.Get(scenarios.AgeAction)
	for again := true; again && ctx.Err() == nil; {
		before := len(behind)
		err := e.triggerSweep(ctx, plays, behind)
		behind = pollAll(ctx, plays, behind, time.Now().Add(e.lag.several()), done)
		if len(behind) < before {
			deadline = time.Now().Add(e.contract.Within + patience)
		}
		again = len(behind) > 0 && (len(behind) < before || err != nil && time.Now().Before(deadline))
		if len(behind) > 0 && !again && ages {
			again, ages = inParallel(cap(e.probing), behind, func(p *player) error { return p.age(ctx, sweepAge) }) == nil, false
		}
	}
	// A sweep may pass over what is only seconds old, and a real one would come round again.
	if behind = pollAll(ctx, plays, behind, deadline, done); len(behind) > 0 && e.Config.Reconcile.IsSet() {
		_ = e.triggerSweep(ctx, plays, behind) // The history has the error.
		pollAll(ctx, plays, behind, time.Now().Add(e.lag.several()), done)
	}
}

// triggerSweep starts the sweep, if the config has an action for it, and records that for each play.
func (e *Engine) triggerSweep(ctx context.Context, plays []*play, players []*player) error {
	reconcile := e.Config.Reconcile
	if !reconcile.IsSet() {
		return nil
	}
	e.sweepsRun.Add(1)
	began := time.Now()
	var err error
	if e.Config.NeedsSubject(reconcile) {
		for _, p := range players {
			_, failed := p.session.Run(ctx, &reconcile.Action, nil)
			err = cmp.Or(err, failed)
		}
	} else {
		_, err = e.target.Session().Run(ctx, &reconcile.Action, nil)
	}
	for _, p := range plays {
		if !p.finished {
			p.record(&history.Record{Action: actionRecord(history.SweepAction, began, err)})
		}
	}
	return err
}

// giveSecondChance sweeps for the subjects that fell short. What only the sweep brings is a warning, not a loss.
func (e *Engine) giveSecondChance(ctx context.Context, sweepsFollow bool) {
	if !e.contract.Sweeps {
		return
	}
	short := e.revisit(ctx)
	if sweepsFollow || len(short) > 0 {
		e.readAll(ctx, e.watchedPlayers()) // A sweep would mend a state that went back late.
	}
	if len(short) == 0 {
		return
	}
	e.progress.Status("sweeping for what went missing")
	// A play of its own keeps the ended ones from retrying what they had given up.
	idle := []*play{{Engine: e, finished: true}}
	e.sweepUntil(ctx, idle, short, e.contract.Settle, func(p *player) bool { return len(p.gaps(newsList.told, p.demand)) == 0 })
	for _, p := range short {
		p.checkpoint(history.Checkpoint{Kind: history.Swept, Effects: p.demand.Effects, State: string(p.demand.State)})
	}
}
