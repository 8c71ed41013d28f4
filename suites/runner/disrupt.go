package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hookvet/hookvet/internal/gate"
	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
	"github.com/hookvet/hookvet/suites/rules"
	"github.com/hookvet/hookvet/suites/target"
	"github.com/hookvet/hookvet/suites/target/config"
)

// A block is an outage, slowdown or hold that is in force around some steps.
type block struct {
	target.Disruption
	kind history.FaultKind
	of   scenarios.Dependency
	// awaited is set once the receiver has been given the time to run into it.
	awaited bool
}

// disrupt plays an outage, slow or hold step.
func (p *play) disrupt(ctx context.Context, step scenarios.Step) error {
	p.letCallsSettle(ctx)
	began, refusals := time.Now(), p.refusals.Load()
	p.disrupted.Store(true)
	p.afflicted.Store(p)
	defer func() { p.disrupted.Store(len(p.blocks) > 0) }()
	b, err := p.begin(ctx, step)
	if err != nil {
		return err
	}
	p.blocks, p.troubled = append(p.blocks, b), true
	err = p.steps(ctx, scenarios.Inner(step))
	// A receiver that works in the background needs a moment to stumble, or to overtake what is held.
	stumbled := b.kind == history.Outage && len(p.pending()) > 0 || b.kind == history.Slow && b.of.Downstream()
	if err == nil && closed(b.Met) && !stumbled {
		p.watchFor(ctx, p.lag.several())
	}
	fault := &history.Fault{Kind: b.kind, Of: string(b.of), Began: began.UTC(), Lags: p.lag.several()}
	if !closed(b.Met) {
		fault.Missed = fmt.Sprintf("the receiver made no call to the %s meanwhile", b.of)
	} else if b.kind == history.Outage && b.of == scenarios.Database && p.refusals.Load() == refusals && p.workedOn(ctx) {
		fault.Missed = "the receiver did all its work while its database should have been cut; check outage.cut"
	}
	// What was cut is restored even if the run is being stopped.
	if restoreErr := b.End(context.WithoutCancel(ctx)); restoreErr != nil {
		err = errors.Join(err, fmt.Errorf("the %s could not be restored: %w", b.of, restoreErr))
	}
	p.blocks = p.blocks[:len(p.blocks)-1]
	p.land(ctx)
	p.record(&history.Record{Fault: fault})
	// What was held has yet to be written, perhaps over something newer.
	p.suspicious = p.suspicious || b.kind == history.Hold && fault.Missed == ""
	return cmp.Or(err, p.failure())
}

// workedOn reports whether every subject has caught up in the midst of an outage.
// That is the only sign of a cut action that cuts nothing.
func (p *play) workedOn(ctx context.Context) bool {
	if p.Config.HasService(config.Postgres) || p.flying.Load() > 0 {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, p.lag.several())
	defer cancel()
	return !slices.ContainsFunc(p.players, func(pl *player) bool {
		reading := pl.probe(ctx) // It stays off the record: in a real outage it means nothing.
		pl.mu.Lock()
		defer pl.mu.Unlock()
		return ctx.Err() != nil || len(rules.Moved(&p.contract, pl.latest, reading)) == 0 || len(pl.gapsIn(reading, newsList.told, scenarios.Expect{})) > 0
	})
}

func (p *play) begin(ctx context.Context, step scenarios.Step) (*block, error) {
	var b block
	var err error
	switch step := step.(type) {
	case scenarios.Outage:
		b.kind, b.of = history.Outage, step.Of
		b.Disruption, err = p.target.Cut(ctx, step.Of)
	case scenarios.Slow:
		b.kind, b.of = history.Slow, step.Of
		b.Disruption, err = p.target.Slow(ctx, step.Of)
	case scenarios.Hold:
		b.kind, b.of = history.Hold, scenarios.API
		b.Disruption, err = p.holdReplies(ctx, step.DuringSetup)
	}
	return &b, err
}

// holdReplies holds the API's next reply about each subject.
func (p *play) holdReplies(ctx context.Context, duringSetup bool) (target.Disruption, error) {
	holds := make([]*gate.Closure, len(p.players))
	end := func(context.Context) error {
		for _, hold := range holds {
			hold.End()
		}
		return nil
	}
	for i, pl := range p.players {
		holds[i] = p.api.HoldNext(pl.id)
	}
	if duringSetup {
		p.inSetup = true
		if err := p.each(func(pl *player) error { return pl.holdSetup(ctx, &holds[pl.index]) }); err != nil {
			return target.Disruption{}, errors.Join(err, end(ctx))
		}
	}
	return target.Disruption{Met: holds[0].Met(), End: end}, nil
}

// holdSetup starts the subject's setup, and returns when the call that creates its object is held.
func (p *player) holdSetup(ctx context.Context, hold **gate.Closure) error {
	ended := make(chan struct{})
	p.fly(func() {
		defer close(ended)
		if err := p.setUp(ctx); err != nil {
			p.fail(err)
		}
	})
	for {
		select {
		case <-ended:
			return cmp.Or(p.failure(), error(skipped{moot("setup made no call to the API that names the subject")}))
		case <-(*hold).Met():
		}
		if p.ledger.Story(p.id).Subject.Adopted {
			break
		}
		earlier := *hold
		*hold = p.api.HoldNext(p.id)
		earlier.End()
	}
	if err := p.open(); err != nil {
		return err
	}
	// Setup is not over, so what it leaves is known only from a subject whose setup is.
	p.startFrom(p.untouched.baseline)
	return nil
}

// blinded reports whether readings would be meaningless now.
func (p *play) blinded() bool {
	return p.inSetup && len(p.blocks) > 0 ||
		slices.ContainsFunc(p.blocks, func(b *block) bool { return b.kind == history.Outage && !b.of.Downstream() })
}

// land waits for the requests and actions under way. Inside a block they may be
// stuck on the very fault, and then the story goes on without them.
func (p *play) land(ctx context.Context) {
	if len(p.blocks) == 0 {
		p.flights.Wait()
		return
	}
	b, patience := p.blocks[len(p.blocks)-1], p.lag.several()
	timed := slices.Contains(rules.For(p.scenario), rules.FastAck)
	if timed || b.kind == history.Outage {
		patience = p.contract.Ack + longestPause
	}
	stuck := func() bool {
		// The first call to be held is stuck for certain, and needs no patience.
		return time.Since(time.Unix(0, p.departed.Load())) > patience || b.kind == history.Hold && !b.awaited && closed(b.Met)
	}
	for p.flying.Load() > 0 && !stuck() {
		if pause(ctx, time.Millisecond) != nil {
			return
		}
	}
	if timed && p.flying.Load() > 0 {
		// The budget is spent, and the point is made.
		for _, slow := range p.blocks {
			_ = slow.End(ctx)
		}
		p.flights.Wait()
	}
	p.departed.Store(0)
}

// linger gives the receiver the time, once, to run into each block in force.
func (p *play) linger(ctx context.Context) {
	for _, b := range p.blocks {
		if !b.awaited {
			b.awaited = true
			p.poll(ctx, p.players, time.Now().Add(p.lag.several()), func(*player) bool { return closed(b.Met) })
			if b.kind != history.Hold && !p.blinded() && !closed(b.Met) {
				// A worker on a timer can be much later than the controls happened to find it.
				p.poll(ctx, p.players, time.Now().Add(p.contract.Settle), func(pl *player) bool {
					return closed(b.Met) || !pl.behind(newsList.told, scenarios.Expect{})
				})
			}
		}
	}
}
