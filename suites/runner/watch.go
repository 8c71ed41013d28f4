package runner

import (
	"context"
	"slices"
	"time"

	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
)

// The time between two readings of a subject in play doubles from the first of these to the second.
const (
	shortestPause = 2 * time.Millisecond
	longestPause  = 64 * time.Millisecond
)

// poll reads subjects, and retries their deliveries, until each is done or the
// deadline has passed. It returns those that are not done.
func (p *play) poll(ctx context.Context, players []*player, deadline time.Time, done func(*player) bool) []*player {
	return pollAll(ctx, []*play{p}, players, deadline, done)
}

func pollAll(ctx context.Context, plays []*play, players []*player, deadline time.Time, done func(*player) bool) []*player {
	waiting := slices.Clone(players)
	for wait := shortestPause; ; wait = min(2*wait, longestPause) {
		began := time.Now()
		for _, p := range plays {
			p.retry(ctx, p.due())
		}
		plays[0].lookAt(ctx, waiting)
		if waiting = slices.DeleteFunc(waiting, done); len(waiting) == 0 || began.After(deadline) {
			return waiting
		}
		// Slow or crowded probes are given as long a rest as they took.
		if pause(ctx, min(max(wait, time.Since(began)), time.Until(deadline))) != nil {
			return waiting
		}
	}
}

// look takes one reading of every subject.
func (p *play) look(ctx context.Context) { p.lookAt(ctx, p.players) }

func (p *play) lookAt(ctx context.Context, players []*player) {
	if len(p.blocks) > 0 {
		// A probe may be stuck behind the very request that the fault holds.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, p.lag.several())
		defer cancel()
	}
	if !p.blinded() {
		p.readAll(ctx, players)
	}
}

// watchFor keeps reading for a while, so that a regression that heals is seen.
func (p *play) watchFor(ctx context.Context, d time.Duration) {
	p.watchUntil(ctx, time.Now().Add(d), nil)
}

// watchUntil reads at a steady pace until a deadline or a signal, and once more then.
func (p *play) watchUntil(ctx context.Context, deadline time.Time, signal <-chan struct{}) {
	for rest, over := max(longestPause, p.idleRest), false; !over; {
		timer := time.NewTimer(min(rest, time.Until(deadline)))
		select {
		case <-timer.C:
		case <-signal:
		case <-ctx.Done():
		}
		timer.Stop()
		began := time.Now()
		over = !began.Before(deadline) || closed(signal) || ctx.Err() != nil
		p.retry(ctx, p.due())
		p.look(ctx)
		rest = max(longestPause, p.idleRest, time.Since(began))
	}
}

// outlast waits until a later clean story has got through, and several lags
// more. Only then does it mean something that nothing has happened.
func (p *play) outlast(ctx context.Context) history.Testimony {
	testimony := history.Through
	if p.shared {
		// A witness would move the same probes, so time must stand in for one.
		p.watchFor(ctx, p.lag.several())
	} else {
		heard := make(chan struct{})
		go func() {
			defer close(heard)
			testimony = p.witnesses.call(ctx)
		}()
		p.watchUntil(ctx, time.Now().Add(time.Hour), heard)
		<-heard
	}
	p.watchFor(ctx, p.lag.several())
	return testimony
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// watchIfSuspicious gives a late, repeated or untrue delivery the time to do harm.
func (p *play) watchIfSuspicious(ctx context.Context) {
	if !p.suspicious || len(p.blocks) > 0 || p.role != "" {
		return
	}
	p.suspicious = false
	began := time.Now()
	testimony := p.outlast(ctx)
	for _, pl := range p.players {
		pl.checkpoint(history.Checkpoint{Kind: history.Quiet, Waited: time.Since(began), Witness: testimony})
	}
}

// patience is the longest wait for an effect.
func (p *play) patience() time.Duration {
	switch {
	case p.brief:
		return p.lag.several()
	case p.troubled, p.role == history.Witness && p.surveyed.Load() != nil:
		return p.contract.Recover
	}
	return p.contract.Settle
}

// settle waits until the receiver has caught up, and holds it to what it was told.
func (p *play) settle(ctx context.Context, demand scenarios.Expect) {
	// News that overtook its predecessor is given time, but is not insisted on.
	hinted := func(pl *player) bool { return !pl.behind(newsList.hinted, scenarios.Expect{}) }
	if len(p.blocks) > 0 {
		p.poll(ctx, p.players, time.Now().Add(p.lag.several()), hinted)
		return
	}
	p.insist(ctx, demand, false)
	if ahead := slices.DeleteFunc(slices.Clone(p.players), hinted); len(ahead) > 0 {
		p.poll(ctx, ahead, time.Now().Add(p.lag.several()), hinted)
	}
}

// mostPatience is how many times over a witness waits for a backlog that is draining.
const mostPatience = 10

// conclude is the story's last settle, which also waits for every delivery to be acknowledged.
func (p *play) conclude(ctx context.Context) {
	if p.role == history.Witness || p.brief {
		// A receiver that is still moving other subjects has a backlog, and is not stalled.
		for again := true; again; {
			began := time.Now()
			behind := p.poll(ctx, p.players, began.Add(p.patience()), (*player).gotThrough)
			if len(behind) > 0 && !p.brief && p.lastMove.Load() <= began.UnixNano() {
				p.readAll(ctx, p.watchedPlayers()) // The backlog may belong to stories that have ended.
			}
			p.backlogged = len(behind) > 0 && p.lastMove.Load() > began.UnixNano()
			again = p.backlogged && !p.brief && ctx.Err() == nil && time.Since(p.players[0].sentAt) < mostPatience*p.patience()
		}
		p.measureLag()
		return
	}
	p.insist(ctx, p.demand, true)
	if p.shared || p.role == history.Control && !p.probesNameSubject() {
		// An effect that is allowed but not owed may yet come, and would be put down to the next story.
		p.watchFor(ctx, p.lag.several())
	}
}

// expect plays an expect step. Its demand stands until the receiver is given something new.
func (p *play) expect(ctx context.Context, demand scenarios.Expect) {
	if len(p.blocks) == 0 {
		p.demand = demand
		p.settle(ctx, demand)
		return
	}
	// During a fault nothing else is owed, and no clean story could bear witness.
	began, nothing := time.Now(), func(newsList) int { return 0 }
	p.watchFor(ctx, p.lag.several())
	p.poll(ctx, p.players, began.Add(p.contract.Settle), func(pl *player) bool { return !pl.behind(nothing, demand) })
	p.readAll(ctx, p.players)
	for _, pl := range p.players {
		pl.record(&history.Record{Checkpoint: &history.Checkpoint{Kind: history.Settled, Waited: time.Since(began), Effects: demand.Effects, State: string(demand.State)}})
	}
}

// insist waits for what is owed, and records a checkpoint.
func (p *play) insist(ctx context.Context, demand scenarios.Expect, last bool) {
	began := time.Now().Add(-p.spent)
	sentSince := !p.settled
	p.spent, p.settled = 0, true
	deadline := began.Add(p.patience())
	// A refusal that would be only a warning is not worth the whole wait.
	lenientFrom := time.Now().Add(p.lag.several())
	caughtUp := func(pl *player) bool {
		return !pl.behind(newsList.told, demand) && (!last || !pl.owesAnswer(time.Now().After(lenientFrom)))
	}
	p.hasten()
	// An expect step may be content with less than the receiver is about to show.
	p.suspicious = p.suspicious || len(demand.Effects) > 0 && !last
	behind := p.poll(ctx, p.players, deadline, caughtUp)
	// News that should show nothing has been taken in only once a later story has.
	p.suspicious = p.suspicious || sentSince && !last && !p.alone && slices.ContainsFunc(p.players, (*player).showsNoAnswer)
	if len(behind) == 0 && p.suspicious && p.role == "" {
		p.watchIfSuspicious(ctx)
		behind = p.poll(ctx, p.players, deadline, caughtUp)
	}
	p.measureLag()
	var testimony history.Testimony
	if len(behind) > 0 {
		p.retry(ctx, p.pending())
	}
	p.flights.Wait()
	for last && len(behind) > 0 && len(p.hardlyTried()) > 0 && ctx.Err() == nil {
		p.retry(ctx, p.hardlyTried())
		p.flights.Wait()
	}
	if p.noteShortfalls(demand) || last && len(p.pending()) > 0 && len(behind) > 0 {
		testimony = p.seekWitness(ctx, last)
		p.noteShortfalls(demand)
	}
	if ctx.Err() != nil {
		return
	}
	checkpoint := history.Checkpoint{Kind: history.Settled, Waited: time.Since(began), Witness: testimony, Effects: demand.Effects, State: string(demand.State)}
	for _, pl := range p.players {
		pl.checkpoint(checkpoint)
	}
	// The witness has moved the probes that this story reads, so it can go no further.
	p.over = p.shared && testimony != ""
}

// noteShortfalls keeps each subject's gaps, so that none is waited for twice, and reports whether there are any.
func (p *play) noteShortfalls(demand scenarios.Expect) (some bool) {
	for _, pl := range p.players {
		gaps := pl.gaps(newsList.told, demand)
		pl.mu.Lock()
		pl.short, some = gaps, some || len(gaps) > 0
		for _, gap := range gaps {
			pl.excused[gap.Detail] = true
		}
		pl.mu.Unlock()
	}
	return some
}

// seekWitness tells a receiver that has lost something from one that is behind, or down.
func (p *play) seekWitness(ctx context.Context, last bool) history.Testimony {
	switch first := p == p.witnesses.model; {
	case p.role == history.Trial, p.role == history.Witness:
		return ""
	case first && (p.players[0].refusal() != nil || last && !p.players[0].moved()):
		return "" // No story has got through yet, so none can bear witness.
	case p.shared:
		p.watchFor(ctx, p.lag.several())
		return p.witnesses.call(ctx)
	}
	p.suspicious = false
	return p.outlast(ctx)
}

// measureLag notes how long a clean story's latest delivery took to show.
func (p *play) measureLag() {
	if p.role != history.Control && p.role != history.Witness {
		return
	}
	pl := p.players[0]
	pl.mu.Lock()
	defer pl.mu.Unlock()
	if !pl.sentAt.IsZero() && pl.movedAt.After(pl.sentAt) {
		p.lag.observe(pl.movedAt.Sub(pl.sentAt), p.role == history.Witness)
	}
}

// revisit takes a second look at the subjects that fell short, and returns those that still do.
func (e *Engine) revisit(ctx context.Context) []*player {
	short := slices.DeleteFunc(e.watchedPlayers(), func(p *player) bool { return len(p.short) == 0 || p.revisited })
	e.readAll(ctx, short)
	for _, p := range short {
		p.revisited = true
		p.checkpoint(history.Checkpoint{Kind: history.Revisited, Witness: e.witnesses.latest(), Effects: p.demand.Effects, State: string(p.demand.State)})
	}
	return slices.DeleteFunc(short, func(p *player) bool { return len(p.gaps(newsList.told, p.demand)) == 0 })
}
