package runner

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hookvet/hookvet/reports/history"
)

// takeLastReading reads every subject once more, for late duplicates.
func (e *Engine) takeLastReading(ctx context.Context) error {
	e.progress.Status("taking the last reading")
	var err error
	if len(e.watchedPlayers()) > 0 {
		if testimony := e.witnesses.call(ctx); testimony != history.Through {
			err = fmt.Errorf("the last reading proves nothing, because no clean story got through before it (%s)", testimony)
		}
		_ = pause(ctx, e.lag.several())
	}
	e.revisit(ctx)
	// A probe that fails once here must not undo the verdict of a whole story.
	pollAll(ctx, []*play{{Engine: e, finished: true}}, e.watchedPlayers(), time.Now().Add(e.lag.several()), (*player).readable)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.watched = nil
	return err
}

func (e *Engine) keepWatching(players []*player) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.watched = append(e.watched, players...)
}

func (e *Engine) watchedPlayers() []*player {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.watched)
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
