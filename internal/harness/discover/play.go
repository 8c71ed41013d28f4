package discover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/hookvet/hookvet/internal/harness/plan"
	"github.com/hookvet/hookvet/internal/harness/runner"
	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
	"github.com/hookvet/hookvet/simulator"
)

const (
	// copies is how many subjects go through each plain story. The last is fresh.
	copies = 3
	// mostAtOnce is how many subjects are played at a time.
	mostAtOnce = 4
	mostTries  = 3
	// shortestQuiet is the least time without a change after which a story goes on.
	shortestQuiet = 500 * time.Millisecond
	pollEvery     = 100 * time.Millisecond
	// mostSettles bounds a wait on a receiver that never comes to rest, in multiples of timing.settle.
	mostSettles = 3
)

// A study plays the stories on one receiver, and holds what they left behind.
type study struct {
	*runner.Runner
	*scanner
	samples []*sample
	// opened counts the subjects that have been set up.
	opened int
	found  snapshot
	linked []*linked
	// sources are the places where the receiver may send something.
	sources []source
	// variation, if set, is how every story is played.
	variation history.Variation
	// lag is the longest that the receiver has gone on working after a step.
	lag time.Duration

	mu sync.Mutex
	// refused holds an answer to each type of event that was never acknowledged.
	refused map[string]string
	acked   bool
}

// play takes every sample through its story, a change at a time.
func (s *study) play(ctx context.Context, stories []*story) error {
	steps := 0
	for _, story := range stories {
		steps = max(steps, len(story.changes))
		for i := range copies {
			if i == 0 || story.plain() {
				s.samples = append(s.samples, &sample{story: story, fresh: i == copies-1})
			}
		}
	}
	s.Progress.Status("setting up subjects")
	if err := s.open(ctx, s.samples); err != nil {
		return err
	}
	watched := false
	for step := range steps {
		s.Progress.Status(fmt.Sprintf("playing clean stories, step %d of %d", step+1, steps))
		if err := s.step(ctx, step); err != nil {
			return err
		}
		quiet := min(shortestQuiet+2*s.lag, s.Contract.Settle)
		if !watched && s.acked && step < steps-1 {
			watched = true
			quiet = s.Contract.Settle // Nothing is known yet of how late the receiver works.
		}
		if err := s.settle(ctx, quiet); err != nil {
			return err
		}
	}
	if !s.acked {
		return errors.New("the provider has no event to send to this endpoint; check events")
	}
	s.Progress.Status("watching for late effects")
	untouched, finish := s.samples[:copies], func(sample *sample) error { return s.finish(ctx, sample) }
	if err := s.each(s.samples[copies:], finish); err != nil {
		return err
	}
	// One subject's events may reach another's rows, so only a subject that is set up after them all is surely untouched.
	if err := s.open(ctx, untouched); err != nil {
		return err
	}
	if err := s.each(untouched, finish); err != nil {
		return err
	}
	return s.settle(ctx, s.Contract.Settle)
}

func (s *study) each(samples []*sample, do func(*sample) error) error {
	var all sync.WaitGroup
	errs, turns := make([]error, len(samples)), make(chan struct{}, min(mostAtOnce, s.Config.Timing.Concurrency))
	for i, sample := range samples {
		turns <- struct{}{}
		all.Go(func() {
			defer func() { <-turns }()
			errs[i] = do(sample)
		})
	}
	all.Wait()
	return cmp.Or(errs...)
}

// open gives each of some samples a new subject, and sets it up.
func (s *study) open(ctx context.Context, samples []*sample) (err error) {
	for _, sample := range samples {
		trial := scenarios.Scenario{Name: s.Controls[0].Name, Subject: s.Traits.Subject}
		p := s.NewPlay(s.NewProgram(trial, history.Trial)).Begin()
		subject := p.Invent(s.Seed + uint64(s.opened))
		subject.Amount = amountOf(s.opened)
		if s.opened++; s.Backdates() {
			subject.CreatedAt = subject.CreatedAt.Add(-time.Minute)
		}
		if subject.Plain = s.varies(sample, history.Plain); subject.Plain {
			subject.Name = "Plain Name"
		}
		if sample.subject, err = p.Enrol(subject); err != nil {
			return err
		}
	}
	if err := s.each(samples, func(sample *sample) error { return sample.subject.Open(ctx) }); err != nil {
		return err
	}
	for _, sample := range samples {
		sample.vars = runner.ActionsOf(sample.subject).Vars()
	}
	nameIDs(s.Plan, s.samples)
	s.seek(samples)
	return nil
}

func (s *study) varies(sample *sample, by history.Variation) bool {
	return s.variation == by || sample.variation == by
}

// comeBack has the customer's browser return, if the sample is played so. The page may turn away one who has not paid.
func (s *study) comeBack(ctx context.Context, sample *sample) {
	if s.varies(sample, history.WithReturn) {
		_ = sample.subject.Act(ctx, scenarios.BrowserReturnAction, nil)
	}
}

// step makes one change of each story true, and delivers its events once and in order.
func (s *study) step(ctx context.Context, step int) error {
	err := s.each(s.samples, func(sample *sample) error {
		if step >= len(sample.changes) {
			return nil
		}
		// The receiver's own calls to the API may have taken the story elsewhere, where it then stays.
		sample.unheard = sample.subject.Change(ctx, plan.Change{Change: sample.changes[step]}) != nil
		if sample.burst {
			sample.unheard = sample.subject.Change(ctx, plan.Change{Change: scenarios.Change{Verb: scenarios.Message, As: "second", SameTime: true}}) != nil
		}
		return context.Cause(ctx)
	})
	if err == nil && step == 0 && !s.Backdates() {
		err = pause(ctx, 2*s.Traits.Tick) // An event's time must differ from its arrival's.
	}
	if err != nil {
		return err
	}
	err = s.each(s.samples, func(sample *sample) error {
		before := len(sample.sent)
		err := s.deliver(ctx, sample)
		if step < len(sample.changes) {
			sample.unheard = sample.unheard || len(sample.sent) == before
			if step == slices.IndexFunc(sample.changes, scenarios.Change.LeavesCheckout) {
				s.comeBack(ctx, sample)
			}
		}
		return err
	})
	if err != nil || s.acked || len(s.refused) == 0 {
		return err
	}
	first := slices.Min(slices.Collect(maps.Keys(s.refused)))
	return fmt.Errorf("the receiver acknowledged nothing: %s got %s", first, s.refused[first])
}

func (s *study) deliver(ctx context.Context, sample *sample) error {
	deliveries, err := sample.subject.Pack(plan.Send{})
	if sample.cut > 0 {
		deliveries = deliveries[:max(0, min(len(deliveries), sample.cut-len(sample.sent)))]
	}
	if s.varies(sample, history.Reversed) {
		slices.Reverse(deliveries)
	}
	for _, d := range deliveries {
		reply := d.Try(ctx)
		for !reply.Acked && !reply.TimedOut && !reply.Unreached && d.WillResend() && d.Tries() < mostTries {
			if err := pause(ctx, min(max(reply.RetryAfter, pollEvery), s.Contract.Settle)); err != nil {
				return err
			}
			reply = d.Try(ctx)
		}
		sample.sent = append(sample.sent, d)
		s.mu.Lock()
		for _, item := range d.Items {
			// Some providers give an event the id of its object.
			if !slices.Contains(slices.Collect(maps.Values(sample.vars)), item.ID) {
				sample.events = append(sample.events, item.ID)
				s.know(item.ID)
			}
			if s.acked = s.acked || reply.Acked; !reply.Acked {
				s.refused[item.Type] = describe(reply)
			}
		}
		s.mu.Unlock()
		if reply.TimedOut || reply.Unreached {
			return fmt.Errorf("%s got %s", d.Items[0].Type, describe(reply))
		}
	}
	return err
}

func describe(reply simulator.Reply) string {
	if reply.Status == 0 {
		return fmt.Sprintf("no answer: %v", reply.Err)
	}
	return fmt.Sprintf("the status %d", reply.Status)
}

// finish does what a story has besides its changes.
func (s *study) finish(ctx context.Context, sample *sample) error {
	// A row that the page makes for any visitor must not pass for an effect of paying.
	if !slices.ContainsFunc(sample.changes, scenarios.Change.LeavesCheckout) {
		s.comeBack(ctx, sample)
	}
	if sample.action != "" {
		if err := sample.subject.Act(ctx, sample.action, nil); err != nil {
			return err
		}
	}
	if sample.repeated {
		for _, d := range sample.sent {
			d.Try(ctx)
		}
	}
	return s.deliver(ctx, sample) // the news of what the receiver did through the API
}
