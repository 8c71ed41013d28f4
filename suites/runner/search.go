package runner

import (
	"cmp"
	"context"
	"iter"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
)

const (
	// mostInStream bounds the stories under way. Most of them are only watching.
	mostInStream = 1024
	// firstWidths is how many times timing.concurrency may be under way before any has ended.
	firstWidths = 3
	// searchSpacing is the least time between the witnesses of a search, where hundreds ask for one.
	searchSpacing = 100 * time.Millisecond
	// shareOfSettle is how much of timing.settle our own load may add to the lag: one in so many parts.
	shareOfSettle = 8
)

// A Search plays more scenarios than a history could hold, and keeps the
// records of those that it is asked to. It shows no progress of its own.
type Search struct {
	engine   *Engine
	progress Progress
	// begun counts the plays that were started side by side.
	begun int64
	// sweepsBefore is how many sweeps had run when the latest Play began.
	sweepsBefore int64
}

// Search hands the engine to a search, until its Conclude.
func (e *Engine) Search() *Search {
	s := &Search{engine: e, progress: e.progress}
	e.progress, e.witnesses.spacing, e.idleRest = silence{}, searchSpacing, leastWatch
	e.recorder.Withhold()
	return s
}

// Cost ranks scenarios by how much of the receiver they need. It is zero for one that can play beside any other.
func (s *Search) Cost(story scenarios.Scenario) int { return int(s.engine.waveOf(story)) }

// Play plays stories down to their last reading, and asks for the next only
// when the receiver has room for it. A story waits for the end of all before
// it that have another Cost. Names must be new to the run. ended is called
// concurrently, as each story ends. An error says why the run cannot go on.
func (s *Search) Play(ctx context.Context, stories iter.Seq[scenarios.Scenario], ended func(name string)) error {
	e := s.engine
	e.playing.Lock()
	defer e.playing.Unlock()
	if err := e.stop(nil); err != nil {
		return err
	}
	s.sweepsBefore = e.sweepsRun.Load()
	return e.stop(e.whileAlive(ctx, func(ctx context.Context) error {
		st := &stream{Search: s, ended: ended}
		defer st.going.Wait()
		for story := range stories {
			if err := st.add(ctx, story); err != nil {
				return err
			}
		}
		if err := st.changeWave(ctx, sweeping, false); err != nil {
			return err
		}
		return e.takeLastReading(ctx)
	}))
}

// A stream is one call of Search.Play.
type stream struct {
	*Search
	ended func(name string)
	wave  wave
	going sync.WaitGroup
	// underWay is what going counts. gathered holds plays that wait to share a sweep.
	underWay atomic.Int64
	gathered []*play
}

func (st *stream) add(ctx context.Context, story scenarios.Scenario) error {
	e, described := st.engine, st.engine.describe(story)
	e.recorder.Add(&history.Record{Scenario: &described})
	if described.Skip != nil {
		st.ended(story.Name)
		return nil
	}
	if w := e.waveOf(story); w != st.wave {
		if err := st.changeWave(ctx, w, true); err != nil {
			return err
		}
	}
	if hasRace(story.Steps) || crashesAtAck(story) {
		e.findTelling.Do(func() { e.findTellingTypes(ctx) })
	}
	plays := e.roundsOf(story)
	var left atomic.Int64
	left.Store(int64(len(plays)))
	for _, p := range plays {
		p.alone = st.wave == solo || st.wave == soloSweeping
		p.onEnd = func() {
			if left.Add(-1) == 0 {
				st.ended(story.Name)
			}
		}
		if err := st.start(ctx, p); err != nil {
			return err
		}
	}
	return nil
}

// changeWave lets all that is under way end.
func (st *stream) changeWave(ctx context.Context, next wave, more bool) error {
	err := st.sweepGathered(ctx)
	st.going.Wait()
	if err == nil && st.wave < sweeping && next >= sweeping {
		st.engine.giveSecondChance(ctx, more)
	}
	st.wave = next
	return cmp.Or(err, context.Cause(ctx))
}

// start begins a play, and returns when the next may begin.
func (st *stream) start(ctx context.Context, p *play) error {
	e := st.engine
	if st.wave == sweeping {
		if st.gathered = append(st.gathered, p); len(st.gathered) < e.Config.Timing.Concurrency && !e.shared {
			return nil
		}
		return st.sweepGathered(ctx)
	}
	if err := e.regroup(ctx); err != nil {
		return err
	}
	st.underWay.Add(1)
	st.going.Go(func() {
		defer st.underWay.Add(-1)
		_ = p.perform(ctx) // The history has the error, and the other plays go on.
	})
	switch {
	case e.shared || p.alone:
		st.going.Wait()
	case st.wave == racing:
		<-p.yielded
	default:
		st.awaitRoom(ctx)
	}
	return context.Cause(ctx)
}

func (st *stream) sweepGathered(ctx context.Context) error {
	plays := st.gathered
	if st.gathered = nil; len(plays) == 0 {
		return nil
	}
	return st.engine.performWave(ctx, sweeping, plays)
}

// awaitRoom holds the next story back while the receiver, or hookvet, has a
// backlog. Our own load must never be why an effect misses timing.settle.
func (st *stream) awaitRoom(ctx context.Context) {
	e := st.engine
	for st.begun++; ; {
		// There is always room for as many as an ordinary run plays. Each play that has ended may add one.
		going, width := st.underWay.Load(), int64(e.Config.Timing.Concurrency)
		if !e.lag.strained(e.contract.Settle) {
			width = min(firstWidths*width+st.begun-going, max(width, mostInStream))
		}
		if going < width && e.pace.Tokens() > -1 || pause(ctx, shortestPause) != nil {
			break
		}
	}
	// Standing in each queue ties the pace of new stories to its length.
	for _, queue := range []chan struct{}{e.sending, e.probing} {
		if acquire(ctx, queue) == nil {
			release(queue)
		}
	}
}

// strained reports whether our own load has lately slowed a clean story by much of what settle leaves.
func (l *lag) strained(settle time.Duration) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return time.Now().Before(l.crowdedUntil) && l.crowded > l.longest+(settle-l.longest)/shareOfSettle
}

// Late reports whether a result of the latest Play rests on what was seen after
// its story had ended, when a sweep for another story may have reached it.
func (s *Search) Late(subject, seq int) (late bool) {
	if s.engine.sweepsRun.Load() == s.sweepsBefore {
		return false
	}
	s.engine.recorder.View(func(h *history.History) {
		if played := h.Subject(subject); played != nil {
			for _, r := range played.Play.Records {
				late = late || r.Finish != nil && r.Seq < seq
			}
		}
	})
	return late
}

// Keep forgets every scenario played so far but the named ones. Nothing may be in play.
func (s *Search) Keep(names map[string]bool) {
	e := s.engine
	// The first control answers for what its witnesses did wrong.
	offenders := map[int]bool{}
	for _, result := range e.Results(e.controls[0].Name) {
		offenders[result.Subject] = true
	}
	going := map[int]bool{}
	e.recorder.Sift(func(p *history.Play) bool {
		if p.Role != history.Witness {
			return names[p.Scenario] || p.Role != ""
		}
		going[p.ID] = p.Finish == nil // It is set up ahead of need.
		return going[p.ID] || len(p.Subjects) > 0 && offenders[p.Subjects[0].ID]
	})
	for id, pl := range e.players.Range {
		if !going[pl.(*player).play.id] {
			e.players.Delete(id)
		}
	}
}

// Rename gives a kept scenario the name, the description and the file of another with the same steps.
func (s *Search) Rename(name string, as scenarios.Scenario) {
	s.engine.recorder.Rename(name, s.engine.describe(as))
}

// Conclude records what the search came to.
func (s *Search) Conclude(exploration *history.Exploration) {
	s.engine.recorder.Add(&history.Record{Exploration: exploration})
	s.engine.progress = s.progress
}
