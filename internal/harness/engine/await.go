package engine

import (
	"context"
	"slices"
	"time"

	"github.com/hookvet/hookvet/internal/harness/discrepancy"
	"github.com/hookvet/hookvet/internal/harness/plan"
	"github.com/hookvet/hookvet/internal/harness/wait"
	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
)

// mostEchoes bounds how often the receiver's own API writes prolong a story.
const mostEchoes = 5

// await waits until the receiver shows all that it has been told, or has had its time for that.
func (p *Play) await(ctx context.Context, op plan.Await) {
	if p.Traits.AppCaptures && !op.ForCapture && !p.inFault.Load() {
		// The provider tells of a capture as soon as it is made, and many receivers act only then.
		p.awaitTold(ctx, plan.Await{Step: op.Step})
		if p.sendCaptures(ctx, op.Captures); p.failed() != nil {
			return
		}
	}
	p.awaitTold(ctx, op)
}

func (p *Play) sendCaptures(ctx context.Context, op plan.Send) {
	if op.Captures = true; op.Together && p.anySubject((*Subject).HasUnsent) {
		p.race(ctx, plan.Race{Sends: []plan.Send{op}})
		return
	}
	p.send(ctx, op)
}

func (p *Play) awaitTold(ctx context.Context, op plan.Await) {
	switch {
	case p.inFault.Load():
		p.awaitInFault(ctx, op.Demand)
		return
	case p.program.Role == history.Canary:
		p.until(ctx, forEffects, wait.In(p.timing.settle()), p.caughtUp(op))
		if p.anySubject((*Subject).showsNoAnswer) {
			p.until(ctx, forHarm, p.afterWatch, wait.Nothing)
		}
		return
	}
	p.awaitEffects(ctx, op)
	for echo := 0; op.Last && echo < mostEchoes && p.failed() == nil && p.anySubject((*Subject).HasUnsent); echo++ {
		op.Demand = scenarios.Expect{}
		p.send(ctx, plan.Send{})
		p.awaitEffects(ctx, op)
	}
}

func (p *Play) awaitEffects(ctx context.Context, op plan.Await) {
	p.demanding(op.Demand)
	defer p.demanding(scenarios.Expect{})
	if !op.Demand.IsZero() {
		p.read(ctx, p.subjects)
	}
	began := time.Now()
	limit := p.awaitOwed(ctx, op)
	// News that should show nothing has been taken in only once a later story has.
	if limit == "" && !p.isWatched() && p.anySubject((*Subject).showsNoAnswer) {
		if p.watch(ctx); p.failed() != nil {
			return
		}
		limit = p.awaitOwed(ctx, op)
	}
	p.measure()
	if sent, _ := p.lastSent(); limit != "" && !sent.IsZero() {
		began = sent
	}
	p.checkpoint(ctx, history.Checkpoint{
		Kind: history.Settled, Waited: time.Since(began), Limit: limit, Effects: op.Demand.Effects, State: string(op.Demand.State), Facts: op.Demand.Facts,
	})
	if limit != "" && ctx.Err() == nil {
		p.giveUp(op)
	}
}

// missing lists what an await is still waiting for.
func (s *Subject) missing(op plan.Await) []discrepancy.Discrepancy {
	missing := s.awaited(op.Demand)
	if op.Last {
		missing = append(missing, s.refusals(time.Now().Before(s.play.afterWatch()))...)
	}
	return missing
}

func (p *Play) caughtUp(op plan.Await) func() bool {
	return every(p.subjects, func(s *Subject) bool { return len(s.missing(op)) == 0 })
}

// awaitOwed returns the config key whose time ran out, or nothing if the receiver caught up.
func (p *Play) awaitOwed(ctx context.Context, op plan.Await) (limit string) {
	caughtUp := p.caughtUp(op)
	if p.until(ctx, forEffects, p.afterWatch, caughtUp) {
		return ""
	}
	// A delivery that hookvet hung up on can be acknowledged only once its retry has had its turn.
	p.until(ctx, forAnswers, wait.Never, func() bool { return caughtUp() || p.isStalled() || !p.anySubject((*Subject).isOwedRetry) })
	// A receiver with a backlog is not late. Its time runs from when it has got to the delivery.
	if p.until(ctx, forCanary, wait.Never, func() bool { return caughtUp() || p.overtaken() }); caughtUp() {
		return ""
	}
	if !p.isStalled() {
		p.scheduler.move(p, overdue)
		limit = p.awaitOverdue(ctx, op, caughtUp)
		p.scheduler.activate(ctx, p)
	}
	if p.Read(ctx, p.subjects); caughtUp() {
		return ""
	}
	if p.isStalled() {
		p.fail(errStalled)
		return history.RecoverKey
	}
	return limit
}

// awaitOverdue waits for what a canary has overtaken. Late is not lost: the wait ends at settle only
// if the same story loses the same on fresh subjects, with no fault to recover from. Otherwise it lasts until recover.
func (p *Play) awaitOverdue(ctx context.Context, op plan.Await, caughtUp func() bool) (limit string) {
	reached := p.reached()
	after := func(d func() time.Duration) wait.Deadline {
		// A retry that is acknowledged meanwhile starts the time afresh.
		return func() time.Time { return p.timing.afterFaults(wait.Later(reached, p.reached())).Add(d()) }
	}
	// What was right and became wrong is a failure already, whatever comes later.
	for _, s := range p.subjects {
		harms := withTrace(s, (*discrepancy.Trace).Harms)
		s.giveUp(slices.DeleteFunc(s.missing(op), func(d discrepancy.Discrepancy) bool {
			return !slices.ContainsFunc(harms, func(harm discrepancy.Discrepancy) bool { return harm.Probe == d.Probe })
		}))
	}
	over := func() bool { return caughtUp() || p.isStalled() }
	limit = history.SettleKey
	if !p.program.Role.Own() {
		p.until(ctx, forLateEffects, after(p.timing.settle), over)
	} else if !p.until(ctx, forLateEffects, after(func() time.Duration { return p.timing.settle() / 2 }), over) {
		repeats := p.repeat(ctx, op)
		proven := func() bool { return over() || p.losesAgain(op, repeats) }
		p.until(ctx, forLateEffects, after(p.timing.settle), over)
		p.until(ctx, forRecovery, after(p.timing.recover), proven)
		if p.until(ctx, forLateEffects, wait.Never, func() bool { return over() || haveEnded(repeats) }); !proven() {
			limit = history.RecoverKey
		} else if p.timing.Fitted() {
			// Until a probe has shown anything at all, nobody knows how long it takes.
			p.until(ctx, forLateEffects, after(func() time.Duration { return firstSign }), func() bool { return over() || !p.awaitsFirstSign(op) })
		}
	}
	p.until(ctx, forAnswers, func() time.Time {
		if p.anySubject(func(s *Subject) bool { return s.Retrying() && s.isRetrying(hardlyTried) }) {
			return wait.Never()
		}
		return after(p.timing.settle)()
	}, over)
	return limit
}

func (p *Play) missing(op plan.Await) (missing []discrepancy.Discrepancy) {
	for _, s := range p.subjects {
		missing = append(missing, s.missing(op)...)
	}
	return missing
}

func (p *Play) awaitsFirstSign(op plan.Await) bool {
	return p.anySubject((*Subject).isAcknowledged) && slices.ContainsFunc(p.missing(op), func(d discrepancy.Discrepancy) bool {
		return d.Kind == discrepancy.Missing && p.timing.lastMove(d.Probe.Key).IsZero()
	})
}

func (s *Subject) isAcknowledged() bool {
	return withTrace(s, func(t *discrepancy.Trace) bool {
		return slices.ContainsFunc(t.Attempts, func(r *history.Record) bool { return r.Attempt.Acked })
	})
}

// repeat starts the plays that tell why something is missing.
func (p *Play) repeat(ctx context.Context, op plan.Await) (repeats []*Play) {
	if p.Shared() {
		return nil // They would move the very probes that are being waited for.
	}
	programs := p.Repeats(p.program, op)
	if refused := p.refusedTypes(); p.program.Role == history.Control && len(refused) > 0 && !p.Contract.Subscribed {
		programs = append(programs, p.Trial(p.program.Scenario, refused))
	}
	for _, program := range programs {
		// The same story tells nothing new about a loss that follows a fault.
		if program.Role == history.Repeat && program.Variation == "" && p.isTroubled() {
			continue
		}
		again := p.NewPlay(program)
		again.of, again.parent = p.of, p
		repeats = append(repeats, again)
	}
	p.repeats = repeats
	p.start(ctx, repeats...)
	return repeats
}

func (p *Play) refusedTypes() (types []string) {
	for _, d := range withTrace(p.subjects[0], (*discrepancy.Trace).Refusals) {
		types = append(types, d.Record.Attempt.Events[0].Type)
	}
	return types
}

// haveEnded leaves out the repeats with a sweep, which cannot come while their parent is overdue.
func haveEnded(repeats []*Play) bool {
	return !slices.ContainsFunc(repeats, func(again *Play) bool { return again.lastShared < 0 && !again.isDone() })
}

// losesAgain reports whether the repeats are over, and in one that had nothing to recover from every subject lacks all that the play does.
func (p *Play) losesAgain(op plan.Await, repeats []*Play) bool {
	if !haveEnded(repeats) {
		return false
	}
	missing := p.missing(op)
	return slices.ContainsFunc(repeats, func(again *Play) bool {
		same := again.program.Role == history.Repeat && (again.program.Variation == "" || again.program.Variation == history.Faultless)
		return same && again.failed() == nil && !again.isTroubled() && !again.anySubject(func(s *Subject) bool {
			lacks := s.outstanding(op.Demand)
			return slices.ContainsFunc(missing, func(d discrepancy.Discrepancy) bool {
				return !slices.ContainsFunc(lacks, func(other discrepancy.Discrepancy) bool { return other.Probe == d.Probe })
			})
		})
	})
}

// giveUp stops waiting for what is missing. What a control lacks, no other play waits for.
func (p *Play) giveUp(op plan.Await) {
	for _, s := range p.subjects {
		missing := s.missing(op)
		s.giveUp(missing)
		for _, d := range missing {
			if p.program.Role == history.Control {
				p.learnt.lost.Store(d.Symptom, true)
			}
		}
	}
	p.Engine.changed.Notify()
	p.of.judge()
}

// awaitInFault gives the receiver some time. During a fault it owes nothing but what an expect step demands.
func (p *Play) awaitInFault(ctx context.Context, demand scenarios.Expect) {
	if demand.IsZero() {
		p.until(ctx, forEffects, p.afterWatch, p.caughtUp(plan.Await{}))
		return
	}
	began := time.Now()
	checkpoint := history.Checkpoint{Kind: history.Expected, Effects: demand.Effects, State: string(demand.State), Facts: demand.Facts}
	p.until(ctx, forHarm, p.afterWatch, wait.Nothing)
	// The reader may be paused, but the scenario's author asks for a reading.
	for met := false; !met && checkpoint.Limit == "" && p.pause(ctx, forEffects, time.Now().Add(time.Since(began)/8)); {
		met = true
		for _, s := range p.subjects {
			s.Take(s.Probe(ctx))
			met = met && len(withTrace(s, func(t *discrepancy.Trace) []discrepancy.Discrepancy { return t.Demanded(demand) })) == 0
		}
		if !met && time.Since(began) > p.timing.settle() {
			checkpoint.Limit = history.SettleKey
		}
	}
	checkpoint.Waited = time.Since(began)
	p.checkpoint(ctx, checkpoint)
}

// measure notes how long a clean story's latest step took to show.
func (p *Play) measure() {
	if role := p.program.Role; role != history.Control && role != history.Canary {
		return
	}
	for _, s := range p.subjects {
		s.mu.Lock()
		sending, answered, moved := s.sending, s.answered, s.moved
		s.mu.Unlock()
		// A step may have nothing to deliver, and then tells nothing of the lag.
		if !sending.IsZero() && !answered.Before(sending) && !moved.Before(sending) {
			p.timing.noteClean(moved.Sub(sending), moved.Sub(answered), p.first)
		}
	}
}
