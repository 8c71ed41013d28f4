package engine

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hookvet/hookvet/internal/harness/faults"
	"github.com/hookvet/hookvet/internal/harness/plan"
	"github.com/hookvet/hookvet/internal/harness/target"
	"github.com/hookvet/hookvet/internal/harness/wait"
	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
	"github.com/hookvet/hookvet/simulator"
)

// mostStruck is how many of a play's subjects have their requests in the air when a crash strikes.
const mostStruck = 32

// A kill is one crash, which strikes the subjects of several plays.
type kill struct {
	*Engine
	fault faults.Fault
	plays []*Play
	at    scenarios.CrashMoment

	once   sync.Once
	killed faults.InForce
	err    error
	began  time.Time
	took   time.Duration
	resume func()
	// acknowledged counts the struck deliveries that were.
	acknowledged atomic.Int64
}

// crash kills and restarts, once for all the plays.
func (e *Engine) crash(ctx context.Context, plays []*Play) {
	k := &kill{Engine: e, fault: plays[0].op().(*plan.Crash).Fault}
	var struck []route
	for _, p := range plays {
		op := p.op().(*plan.Crash)
		if op.At != "" {
			struck, k.at = append(struck, p.singleOut(ctx, op)...), op.At
		}
		if p.failed() == nil {
			k.plays = append(k.plays, p)
		}
	}
	if len(k.plays) == 0 {
		return
	}
	for _, p := range k.plays {
		p.until(ctx, forAnswers, k.patienceOf(p), func() bool { return p.inFlight.Load() == 0 })
	}
	e.scheduler.noteFault(+1)
	e.health.mayDie(k.plays)
	k.strike(ctx, struck)
	if k.err == nil {
		k.err = e.revive(ctx, k.killed)
	}
	k.resume()
	for _, p := range k.plays {
		p.noteTrouble()
		p.record(&history.Record{Fault: k.recordFor(p)})
		p.replayIfMissed()
	}
	if e.noteFaultEnd(true); k.err != nil {
		e.Stop(k.err)
	}
}

// patienceOf bounds the wait for a play's requests only if a fault may be holding them.
func (k *kill) patienceOf(p *Play) wait.Deadline {
	if p.inFault.Load() {
		return p.afterWatch
	}
	return wait.Never
}

// revive restarts what was killed.
func (e *Engine) revive(ctx context.Context, killed faults.InForce) error {
	if kept := e.keepAlive.Load(); kept != nil {
		kept.CloseIdle()
	}
	err := killed.End(ctx)
	for _, to := range e.endpoints {
		to.warm.Store(false)
	}
	e.canaries.noteCrash()
	return err
}

func (k *kill) recordFor(p *Play) *history.Fault {
	at, traits := p.op().(*plan.Crash).At, k.fault.Traits()
	fault := &history.Fault{
		Kind: traits.Kind, Of: traits.Of, At: string(at), Began: k.began.UTC(),
		Met: at != scenarios.AtAck || k.acknowledged.Load() > 0, Watch: k.timing.watch(),
	}
	if at != "" && !target.InstantKill(k.Config, traits.Of) {
		fault.Kill, fault.Handling = k.took, k.timing.handling()
	}
	return fault
}

// singleOut returns the deliveries that a crash should strike, and sends those that go before it.
func (p *Play) singleOut(ctx context.Context, op *plan.Crash) (struck []route) {
	routes := p.pack(op.Send)
	if len(routes) == 0 {
		p.fail(moot("the endpoint is sent no event that the crash could strike"))
	}
	idle := func(d *Delivery) bool { return p.learnt.isIdle(d.Items[0].Type) }
	var before []route
	most := mostStruck
	for i, r := range routes {
		acting := slices.DeleteFunc(slices.Clone(r), idle)
		// Where any of several events does the work, a loss needs all of them acknowledged
		// just before the kill. In a crowd, one of them would have got through long before.
		if op.At == scenarios.AtAck && len(acting) > 1 {
			most = 1
		}
		switch {
		case i >= most:
			before = append(before, r)
		case len(acting) == 0 || len(acting) == len(r):
			struck = append(struck, r)
		default:
			struck, before = append(struck, acting), append(before, slices.DeleteFunc(r, func(d *Delivery) bool { return !idle(d) }))
		}
	}
	p.sendRoutes(ctx, before, false)
	return struck
}

func (k *kill) kill(ctx context.Context) {
	k.once.Do(func() {
		k.began = time.Now()
		k.killed, k.err = k.fault.Begin(ctx, k.scope(nil))
		k.took = time.Since(k.began)
	})
}

// strike delivers, and kills at the last acknowledgement or in the midst of handling.
func (k *kill) strike(ctx context.Context, routes []route) {
	k.resume = k.reader.Pause()
	defer k.kill(ctx)
	var unanswered atomic.Int64
	for _, r := range routes {
		unanswered.Add(int64(len(r)))
	}
	answered := func(status int) {
		if k.Traits.Acknowledges(status) || k.standsForAck(status) {
			k.acknowledged.Add(1)
		}
		// The goroutine that read the last answer kills: handing over would cost the window.
		if unanswered.Add(-1) == 0 && k.at == scenarios.AtAck {
			k.kill(ctx)
		}
	}
	races, volleys := make([]race, len(routes)), make([]*simulator.Volley, len(routes))
	var arming sync.WaitGroup
	for i, r := range routes {
		races[i].Play = r.owner().play
		arming.Go(func() { volleys[i] = races[i].arm(ctx, r, answered) })
	}
	arming.Wait()

	// Spread over the time that handling takes, the subjects are each at another stage of it when the kill comes.
	var gap time.Duration
	if k.at == scenarios.AtHandling {
		gap = k.timing.handling() / time.Duration(len(routes)+1)
	}
	start := time.Now()
	for i, volley := range volleys {
		volley.Release()
		races[i].launch(races[i].over.Wait)
		_ = wait.For(ctx, time.Until(start.Add(gap*time.Duration(i+1))))
	}
	for i := 0; i < len(races) && k.at == scenarios.AtAck; i++ {
		p := races[i].Play
		p.until(ctx, forAnswers, k.patienceOf(p), func() bool { return p.inFlight.Load() == 0 })
	}
}

// overcomeStall restarts a receiver that has stopped working since a fault, so that the remaining
// scenarios can be played. If there was no fault, or no restart helps, it stops the run.
func (e *Engine) overcomeStall(ctx context.Context) {
	crash := faults.Of(scenarios.Crash{})
	plays := e.health.takeMayDie()
	recovered := e.scheduler.holds(func() bool { return e.canaries.passed(e.scheduler.recovery) })
	if len(plays) == 0 || recovered() || crash.Unplayable(e.Config) != nil {
		e.Stop(e.whyStalled())
		return
	}
	began := time.Now()
	e.scheduler.noteFault(+1)
	killed, err := crash.Begin(ctx, e.scope(nil))
	e.restart(ctx, plays[0], began, err, killed)
}

// restart revives the receiver outside any scenario's steps, and records that for the play whose fault made it necessary.
func (e *Engine) restart(ctx context.Context, after *Play, began time.Time, err error, killed faults.InForce) {
	if err == nil {
		err = e.revive(ctx, killed)
	}
	after.record(&history.Record{Fault: &history.Fault{Kind: history.Crash, Began: began.UTC(), Met: true, Watch: e.timing.watch()}})
	if e.noteFaultEnd(true); err != nil {
		e.Stop(err)
	}
}
