package runner

import (
	"cmp"
	"context"
	"errors"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
)

// triesOfARace is how many subjects play a race or a timed crash that names no repeat.
const triesOfARace = 12

// A play is one scenario on its subjects, who advance through it in step.
type play struct {
	*Engine
	scenario scenarios.Scenario
	role     history.Role
	// round picks the level of a batch and the order of rotated signatures.
	round int
	size  int
	// alone says that nothing else is played meanwhile.
	alone bool
	// unrecorded marks the play of a load's subjects that are not judged.
	unrecorded bool
	// withheld lists event types that a trial keeps back. A brief trial waits only several lags.
	withheld []string
	brief    bool
	sweepers *sweepers
	onEnd    func()

	id       int
	players  []*player
	random   *rand.Rand
	prepared bool
	uncast   error
	// yielded is closed when the next play that wants the receiver to itself may start.
	yielded chan struct{}
	yield   func()

	courier
	// blocks holds the outages, slowdowns and holds in force, innermost last.
	blocks []*block
	// crash waits for the next delivery.
	crash *scenarios.Crash
	// suspicious is set from a late, repeated or untrue delivery until it has been watched.
	suspicious bool
	// troubled is set once the receiver is owed recover in place of settle.
	troubled bool
	// settled is set from a settle until the next delivery; afterSweep, from a sweep on.
	settled, afterSweep bool
	// demand is the last expect step's, if the receiver has been given nothing new since.
	demand scenarios.Expect
	// backlogged marks a witness that gave up while the receiver was still moving other subjects.
	backlogged bool
	// needsReturn marks a control in which the webhooks alone showed nothing.
	needsReturn bool
	// inSetup marks a play that holds its setup; finished, one that takes no more records.
	inSetup, finished bool
	// disrupted is set while a fault is in force.
	disrupted atomic.Bool
	// over is set when the rest of the story can prove nothing.
	over bool
	// spent is how long a sweep has already waited for what the next settle wants.
	spent time.Duration
}

func (e *Engine) newPlay(s scenarios.Scenario, role history.Role, round int) *play {
	p := &play{Engine: e, scenario: s, role: role, round: round, size: max(s.Repeat, 1), yielded: make(chan struct{}), onEnd: func() {}}
	if s.Repeat == 0 && (hasRace(s.Steps) || scenarios.Has(s.Steps, func(c scenarios.Crash) bool { return c.At != "" })) {
		p.size = triesOfARace
	}
	p.yield = sync.OnceFunc(func() { close(p.yielded) })
	// Each scenario draws on its own source, so that --only repeats what the whole run did.
	name := fnv.New64a()
	_, _ = name.Write([]byte(s.Name))
	p.random = rand.New(rand.NewPCG(e.seed, name.Sum64()+uint64(round)))
	return p
}

func (p *play) record(r *history.Record) {
	if r.Play = p.id; !p.unrecorded {
		p.recorder.Add(r)
	}
}

// prepare begins the play and sets its subjects up, once.
func (p *play) prepare(ctx context.Context) error {
	if !p.prepared {
		p.id = int(p.plays.Add(1))
		p.record(&history.Record{Begin: &history.Begin{Scenario: p.scenario.Name, Role: p.role, Alone: p.alone, Withheld: p.withheld}})
		p.prepared, p.uncast = true, p.cast(ctx)
	}
	return p.uncast
}

// perform plays the scenario to its end, and records how that went.
func (p *play) perform(ctx context.Context) error {
	defer p.yield()
	defer p.sweepers.leave(ctx)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if p.role == "" {
		p.progress.Status(p.scenario.Name)
	}
	err := p.prepare(ctx)
	if err == nil {
		err = p.tell(ctx)
	}
	return p.finish(ctx, err)
}

// finish records how the play went, unless the run was stopped.
func (p *play) finish(ctx context.Context, err error) error {
	p.flights.Wait()
	p.afflicted.CompareAndSwap(p, nil)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	finish := new(history.Finish)
	if skip, ok := errors.AsType[skipped](err); ok {
		finish.Skip = skip.Skip
	} else if err != nil {
		finish.Error = err.Error()
	}
	p.record(&history.Record{Finish: finish})
	if p.role != history.Trial && !p.shared && err == nil {
		p.keepWatching(p.players)
	}
	p.onEnd()
	return err
}

// tell plays the story's steps, and then its ending.
func (p *play) tell(ctx context.Context) error {
	if p.shared && p.needsSeveralSubjects() {
		return skipped{needsSeparateProbes}
	}
	if !p.holdsSetup() {
		if err := p.each(func(pl *player) error { return pl.takeBaseline(ctx) }); err != nil {
			return err
		}
	}
	if err := p.steps(ctx, p.scenario.Steps); err != nil {
		return err
	}
	return cmp.Or(p.end(ctx), p.failure())
}

var needsSeparateProbes = &history.Skip{Key: "effects", Reason: "needs probes that tell subjects apart"}

func (p *play) needsSeveralSubjects() bool {
	s := p.scenario
	return s.Repeat > 1 && !hasRace(s.Steps) || p.holdsSetup() || scenarios.Has(s.Steps, isForeign)
}

func (p *play) steps(ctx context.Context, steps []scenarios.Step) error {
	for i := 0; i < len(steps) && !p.over; i++ {
		step := steps[i]
		if d, ok := step.(scenarios.Deliver); ok && d.Real() && i+1 < len(steps) {
			if crash, ok := steps[i+1].(scenarios.Crash); ok && crash.At != "" {
				p.crash = &crash
				i++
			}
		}
		overdue := p.pending()
		if err := p.step(ctx, step); err != nil {
			return err
		}
		if len(p.blocks) == 0 && !p.alone && !hasRace(steps[i+1:]) {
			p.yield()
		}
		p.retry(ctx, overdue)
		p.land(ctx)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return nil
}

func (p *play) step(ctx context.Context, step scenarios.Step) error {
	switch step := step.(type) {
	case scenarios.Settle:
		p.settle(ctx, scenarios.Expect{})
		return nil
	case scenarios.Expect:
		p.expect(ctx, step)
		return nil
	case scenarios.Wait:
		return p.wait(ctx, step)
	case scenarios.Drop:
		return p.each(func(pl *player) error { return pl.drop(step) })
	}
	// Any other step could hide what the one before it did.
	p.watchIfSuspicious(ctx)
	switch step := step.(type) {
	case scenarios.Change:
		p.demand = scenarios.Expect{}
		return p.each(func(pl *player) error { return pl.change(ctx, step) })
	case scenarios.Deliver:
		return p.deliver(ctx, step)
	case scenarios.Do:
		return p.do(ctx, step)
	case scenarios.Reconcile:
		return p.reconcile(ctx)
	case scenarios.Together:
		return p.race(ctx, step.Steps)
	case scenarios.Crash:
		return p.crashStep(ctx, step)
	default:
		return p.disrupt(ctx, step)
	}
}

// mostEchoes bounds how often the receiver's own API writes prolong a story.
const mostEchoes = 5

// end sends what no step sent, sweeps for what was dropped, and settles.
func (p *play) end(ctx context.Context) error {
	for echo := 0; echo < mostEchoes && !p.over; echo++ {
		if err := p.deliverRest(ctx); err != nil {
			return err
		}
		if p.anyEvent(func(q *queued) bool { return q.dropped && !q.swept }) {
			p.watchIfSuspicious(ctx)
			if err := p.reconcile(ctx); err != nil {
				return err
			}
		}
		p.conclude(ctx)
		if !p.anyEvent((*queued).waiting) {
			break
		}
	}
	if p.crash != nil && ctx.Err() == nil {
		return skipped{moot("the endpoint is sent no event that the crash could strike")}
	}
	return context.Cause(ctx)
}

func (p *play) anyEvent(test func(*queued) bool) bool {
	return slices.ContainsFunc(p.players, func(pl *player) bool {
		pl.mu.Lock()
		defer pl.mu.Unlock()
		pl.catchUp()
		return slices.ContainsFunc(pl.news, func(n *news) bool { return slices.ContainsFunc(n.events, test) })
	})
}

// each does something for every subject at once.
func (p *play) each(do func(*player) error) error {
	return inParallel(len(p.players), p.players, do)
}
