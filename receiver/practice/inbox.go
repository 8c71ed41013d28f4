package practice

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/hookvet/hookvet/receiver/practice/internal/store"
)

// The pauses between retries are short because a whole run takes seconds.
const (
	shortestPause = 10 * time.Millisecond
	longestPause  = 150 * time.Millisecond
	// parkFor is how long a notice waits for its order to appear.
	parkFor = 30 * time.Second
)

// storeThenWork makes the notice durable, and handles it after the acknowledgement.
func (a *app) storeThenWork(_ context.Context, n notice) error { return a.enqueue(n, a.work) }

// enqueue stores a notice and, unless it is a copy, starts work in the background.
func (a *app) enqueue(n notice, work func(context.Context, store.Job)) error {
	body, err := json.Marshal(n)
	if err != nil {
		return err
	}
	job, fresh, err := a.store.Receive(n.Key, body)
	if fresh {
		a.spawn(func(ctx context.Context) { work(ctx, job) })
	}
	return err
}

// work handles an inbox row until that succeeds. Each row has a goroutine to
// itself, so one that keeps failing holds up no other.
func (a *app) work(ctx context.Context, job store.Job) {
	a.retry(ctx, "handle a notice", func() error {
		err := a.park(ctx, job)
		if err != nil {
			return err
		}
		return a.store.Handled(job)
	})
}

// park handles a row, waiting for its order if the news has overtaken it.
func (a *app) park(ctx context.Context, job store.Job) error {
	for start := time.Now(); time.Since(start) < parkFor; {
		if err := a.handleJob(ctx, job); !errors.Is(err, store.ErrNoOrder) {
			return err
		}
		if !pause(ctx, shortestPause+time.Since(start)/4) {
			return ctx.Err()
		}
	}
	a.log.Warn("set aside", "inbox", job.ID, "error", store.ErrNoOrder)
	return nil
}

func (a *app) handleJob(ctx context.Context, job store.Job) error {
	var n notice
	if err := json.Unmarshal(job.Body, &n); err != nil {
		return err
	}
	return a.handle(ctx, n)
}

// retry repeats attempt until it succeeds or the app stops.
func (a *app) retry(ctx context.Context, what string, attempt func() error) {
	for wait := shortestPause; ; wait = min(2*wait, longestPause) {
		err := attempt()
		if err == nil || !pause(ctx, wait) {
			return
		}
		if wait == shortestPause {
			a.log.Warn("will keep trying to "+what, "error", err)
		}
	}
}

// pause reports whether the whole time passed before ctx ended.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// resume picks up the rows that the last process left unfinished.
func (a *app) resume() error {
	unhandled, err := a.store.Unhandled()
	if err != nil {
		return err
	}
	unsent, err := a.store.Unsent()
	if err != nil {
		return err
	}
	for _, job := range unhandled {
		a.spawn(func(ctx context.Context) { a.work(ctx, job) })
	}
	a.relay(unsent)
	return nil
}
