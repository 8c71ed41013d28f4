package engine

import (
	"context"
	"slices"
	"time"

	"github.com/hookvet/hookvet/internal/harness/plan"
	"github.com/hookvet/hookvet/internal/harness/wait"
	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
)

// A reason is what a play is waiting for. Progress shows the latest in this list that any play has.
type reason int

const (
	forLateHarm reason = iota
	forReadings
	forProviderClock
	forSetup
	forWaitStep
	forCalls
	forHarm
	forEffects
	forOwnRefund
	forAnswers
	forCanary
	forFault
	forSweep
	forLateEffects
	forRecovery
)

var reasons = [...]string{
	forLateHarm:      "watching for late duplicates, until " + history.SettleKey,
	forReadings:      "reading the probes",
	forProviderClock: "waiting for the provider's clock",
	forSetup:         "setting subjects up",
	forWaitStep:      "letting a wait step pass",
	forCalls:         "letting outgoing calls be noted before a fault",
	forHarm:          "watching what a delivery does before the next",
	forEffects:       "waiting for effects",
	forOwnRefund:     "waiting for actions.refund to reach the API",
	forAnswers:       "sending",
	forCanary:        "waiting for a canary to get through",
	forFault:         "waiting for the receiver to run into a fault",
	forSweep:         "waiting for the sweep",
	forLateEffects:   "waiting for missing effects, until " + history.SettleKey,
	forRecovery:      "waiting for missing effects, until " + history.RecoverKey,
}

// A status is one wait of a play.
type status struct {
	why      reason
	deadline wait.Deadline
	// demand is that of the expect step which is being waited for, if one is.
	demand scenarios.Expect
}

// until is how a play waits: for a condition on itself, the canaries or the faults, until a deadline.
func (p *Play) until(ctx context.Context, why reason, deadline wait.Deadline, holds func() bool) bool {
	return p.waitAs(ctx, status{why: why, deadline: deadline}, holds, &p.changed, &p.Engine.changed)
}

// pause waits for a time alone, and reports whether it came.
func (p *Play) pause(ctx context.Context, why reason, until time.Time) bool {
	if time.Until(until) > 0 {
		p.waitAs(ctx, status{why: why, deadline: wait.At(until)}, wait.Nothing)
	}
	return ctx.Err() == nil
}

func (p *Play) waitAs(ctx context.Context, s status, holds func() bool, signals ...*wait.Signal) bool {
	if before := p.waiting.Load(); before != nil {
		s.demand = before.demand
	}
	p.waiting.Store(&s)
	return wait.Until(ctx, s.deadline, holds, signals...)
}

// demanding has the play's subjects read closely for as long as they do not meet a demand.
func (p *Play) demanding(demand scenarios.Expect) {
	p.waiting.Store(&status{why: forEffects, deadline: wait.Never, demand: demand})
}

// every is the condition that each subject has passed a test, at some time. It costs no more for thousands of subjects than for one.
func every(subjects []*Subject, test func(*Subject) bool) func() bool {
	return func() bool {
		for len(subjects) > 0 && test(subjects[0]) {
			subjects = subjects[1:]
		}
		return len(subjects) == 0
	}
}

func (s *Subject) stir() {
	if s.follower != nil && !s.play.isBlind() {
		s.follower.Stir()
	}
}

// read takes a fresh reading of some subjects, and has the reader follow them closely from now on.
func (p *Play) read(ctx context.Context, subjects []*Subject) {
	if p.isBlind() {
		return
	}
	var answers []func() bool
	for _, s := range subjects {
		s.stir()
		answers = append(answers, s.follower.Ask())
	}
	deadline := wait.Deadline(wait.Never)
	if p.inFault.Load() {
		// A probe may be stuck behind the very request that the fault holds.
		deadline = wait.In(p.timing.watch())
	}
	for i, s := range subjects {
		wait.Until(ctx, deadline, answers[i], &s.wasRead)
	}
}

// Poll reads subjects of any plays until each is done or the deadline has passed. It returns those that are not done.
func (e *Engine) Poll(ctx context.Context, subjects []*Subject, deadline time.Time, done func(*Subject) bool) []*Subject {
	left := slices.Clone(subjects)
	for first := time.Now(); ; {
		began := time.Now()
		e.Read(ctx, left)
		if left = slices.DeleteFunc(left, done); len(left) == 0 || !began.Before(deadline) {
			return left
		}
		// Slow or crowded probes are given as long a rest as they took.
		if wait.For(ctx, min(max(min(time.Since(first)/2, time.Second), time.Since(began), time.Millisecond), time.Until(deadline))) != nil {
			return left
		}
	}
}

func (p *Play) poll(ctx context.Context, why reason, subjects []*Subject, deadline time.Time, done func(*Subject) bool) []*Subject {
	p.waiting.Store(&status{why: why, deadline: wait.At(deadline)})
	return p.Poll(ctx, subjects, deadline, done)
}

// Read takes a fresh reading of subjects of any plays.
func (e *Engine) Read(ctx context.Context, subjects []*Subject) {
	answers := make([]func() bool, len(subjects))
	for i, s := range subjects {
		answers[i] = s.follower.Ask()
	}
	for i, s := range subjects {
		if s.play.reading.Err() == nil {
			wait.Until(ctx, wait.Never, answers[i], &s.play.changed)
		}
	}
}

// afterWatch is when the play's latest delivery has been watched for long enough.
func (p *Play) afterWatch() time.Time {
	sent, _ := p.lastSent()
	return wait.Later(sent, time.Unix(0, 0)).Add(p.timing.watch())
}

// overtaken reports whether a canary has got through that was sent after all of the play's deliveries, or none can.
func (p *Play) overtaken() bool {
	_, canary := p.lastSent()
	return p.Shared() || p.canaries.want(canary) || p.canaries.hasStalled()
}

// watch gives what has been sent the time to do harm. That nothing happened means something only once a canary has overtaken it.
func (p *Play) watch(ctx context.Context) {
	began := time.Now()
	if p.inFault.Load() {
		if !p.isBlind() && p.metFaults() {
			p.until(ctx, forHarm, p.afterWatch, wait.Nothing)
			p.read(ctx, p.subjects)
		}
		return
	}
	p.until(ctx, forCanary, wait.Never, p.overtaken)
	p.until(ctx, forHarm, p.afterWatch, wait.Nothing)
	p.endWatch(ctx, began)
}

func (p *Play) endWatch(ctx context.Context, began time.Time) {
	p.Read(ctx, p.subjects)
	checkpoint := history.Checkpoint{Kind: history.Watched, Waited: time.Since(began)}
	if p.isStalled() {
		checkpoint.Limit = history.RecoverKey
		p.fail(errStalled)
	}
	p.mu.Lock()
	p.watched = p.sent
	p.mu.Unlock()
	p.checkpoint(ctx, checkpoint)
}

func (p *Play) isStalled() bool {
	_, canary := p.lastSent()
	return p.canaries.hasStalled() && !p.canaries.passed(canary)
}

func (p *Play) isWatched() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.watched.Equal(p.sent)
}

func (p *Play) checkpoint(ctx context.Context, c history.Checkpoint) {
	for _, s := range p.subjects {
		if ctx.Err() == nil {
			s.record(&history.Record{Checkpoint: new(c)})
		}
	}
}

// rest gives the receiver the time to note the outgoing calls that it has made.
func (p *Play) rest(ctx context.Context) {
	var last time.Time
	for _, s := range p.subjects {
		last = wait.Later(last, s.Moved())
	}
	p.pause(ctx, forCalls, last.Add(p.timing.watch()))
}

// follow reads the subjects until settle has passed, since whatever may take that long to happen may take that long to happen twice.
func (p *Play) follow(ctx context.Context, op plan.Follow) {
	began := time.Now()
	p.notePlayed()
	p.scheduler.move(p, following)
	p.overtaken()
	span := p.timing.settle
	if p.Shared() {
		span = p.timing.watch // The next play is waiting for the probes.
	}
	sent, _ := p.lastSent()
	p.waitAs(ctx, status{why: forLateHarm, deadline: func() time.Time { return sent.Add(span()) }}, wait.Nothing)
	p.until(ctx, forCanary, wait.Never, p.overtaken)
	p.pause(ctx, forLateHarm, p.reached().Add(span()))
	if p.endWatch(ctx, began); p.failed() != nil {
		return
	}
	// What showed nothing may only have been on its way, through a state that is not the last.
	if !p.caughtUp(op.Await)() {
		p.scheduler.activate(ctx, p)
		p.await(ctx, op.Await)
		p.scheduler.move(p, following)
	}
	if p.Contract.Sweeps && p.failed() == nil && p.anySubject(func(s *Subject) bool { return s.owes(op.Await.Demand) }) {
		p.share(ctx, plan.Slot{Key: "last sweep", Rank: plan.LastSweepRank}, p.sweepForLosses)
	}
}

// reached is when the receiver got to the play's latest delivery: when it was sent, plus any backlog that the canary after it met.
func (p *Play) reached() time.Time {
	sent, canary := p.lastSent()
	return sent.Add(max(p.canaries.took(canary)-p.timing.lag(), 0))
}
