package engine

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/hookvet/hookvet/internal/harness/delivery"
	"github.com/hookvet/hookvet/internal/harness/discrepancy"
	"github.com/hookvet/hookvet/internal/harness/observe"
	"github.com/hookvet/hookvet/internal/harness/plan"
	"github.com/hookvet/hookvet/internal/harness/wait"
	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
	"github.com/hookvet/hookvet/simulator"
)

// A Subject is one made-up payment, subscription or conversation in a play.
type Subject struct {
	Session
	play *Play
	// index is its place in the play.
	index    int
	follower *observe.Follower
	// wasRead wakes only those who wait for a reading of this subject. A play may have thousands, each waiting for its own.
	wasRead wait.Signal
	// hastened tells the subject's retries that what they were waiting for may have come.
	hastened wait.Signal

	// These belong to whoever is making the subject's changes.
	providerTime

	mu    sync.Mutex
	queue delivery.Queue
	trace *discrepancy.Trace
	// owed caches what the trace owes, unless it is stale.
	owed  []discrepancy.Discrepancy
	stale bool
	// givenUp holds the symptoms of what has been waited for in vain.
	givenUp map[string]bool
	// afterSetup differs from the baseline only by what a change during setup earned.
	baseline, afterSetup, latest *history.Reading
	// sending is when the latest step began to deliver, answered when it last had an answer, and moved when a reading last differed.
	sending, answered, moved time.Time
	// unacknowledged holds the deliveries that will be tried again; retrying says that a goroutine is seeing to them.
	unacknowledged []*Delivery
	retrying       bool
}

// recordLocked adds a record to the history and to the subject's trace. The caller holds mu.
func (s *Subject) recordLocked(r *history.Record) {
	r.Subject = s.ID()
	s.play.record(r)
	s.trace.Add(r)
	s.stale = true
}

func (s *Subject) record(r *history.Record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.recordLocked(r)
}

func (s *Subject) story() *simulator.Story { return s.play.Ledger.Story(s.ID()) }

// catchUp queues and records the ledger's changes that the subject has not yet
// seen, which include the receiver's own. The caller holds mu.
func (s *Subject) catchUp() {
	for story := s.story(); s.queue.Len() < len(story.Entries); {
		upto := story.Upto(s.queue.Len() + 1)
		events, _ := s.play.Provider.Render(upto, simulator.Style{}) // The ledger has rendered it once already.
		s.recordLocked(&history.Record{Change: s.queue.Add(upto, upto.Last().Label(), events)})
	}
}

// WithQueue calls f with the subject's story and its queue, brought up to date.
func (s *Subject) WithQueue(f func(story *simulator.Story, queue *delivery.Queue)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.catchUp()
	f(s.story(), &s.queue)
}

// Change makes a step of the story true, unless the receiver already has.
func (s *Subject) Change(ctx context.Context, op plan.Change) error {
	if s.claim(op.Change) {
		return nil
	}
	at := s.timeOf(op)
	if !s.play.pause(ctx, forProviderClock, at) {
		return context.Cause(ctx)
	}
	story, events, err := s.play.Ledger.Apply(s.ID(), op.Change, at)
	if err != nil && !s.claim(op.Change) {
		skip := plan.SkipFor(err)
		if slices.ContainsFunc(s.story().Entries, func(e simulator.Entry) bool { return e.ByReceiver }) {
			skip.Reason = "the receiver's own calls to the API took the story elsewhere: " + skip.Reason
		}
		return skipped{skip}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil && len(story.Entries) == s.queue.Len()+1 {
		s.recordLocked(&history.Record{Change: s.queue.Add(story, op.Label(), events)})
	}
	s.catchUp()
	return nil
}

func (s *Subject) claim(change scenarios.Change) (claimed bool) {
	s.WithQueue(func(_ *simulator.Story, queue *delivery.Queue) { claimed = queue.Claim(change) })
	return claimed
}

// HasUnsent reports whether any of the subject's events has been neither sent nor dropped.
func (s *Subject) HasUnsent() (waiting bool) {
	s.WithQueue(func(_ *simulator.Story, queue *delivery.Queue) { waiting = queue.Waiting() })
	return waiting
}

// Drop takes a step's events off the queue for good.
func (s *Subject) Drop(step scenarios.Drop) (err error) {
	s.WithQueue(func(_ *simulator.Story, queue *delivery.Queue) {
		if i := slices.IndexFunc(step.Events, func(label string) bool { return !queue.Has(label) }); i >= 0 {
			err = fmt.Errorf("there is no %s to drop: the receiver made none through the provider's API", step.Events[i])
			return
		}
		s.recordLocked(&history.Record{Drop: &history.Drop{Events: queue.Drop(step)}})
	})
	return err
}

// Take implements observe.Subject. It records a reading if it differs from the last.
func (s *Subject) Take(reading *history.Reading) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.baseline == nil {
		return false
	}
	// What the receiver did through the API must be on record before a reading that shows it.
	s.catchUp()
	// A probe that had no baseline can show no change.
	for key, problem := range s.baseline.Errors {
		reading.Fail(key, problem)
	}
	if reflect.DeepEqual(reading, s.latest) {
		return false
	}
	moved := discrepancy.Moved(&s.play.Contract, s.readable(), reading)
	if len(moved) > 0 {
		s.moved = time.Now()
		s.play.timing.noteMove(moved)
	}
	s.recordReading(reading)
	s.play.changed.Notify()
	return len(moved) > 0
}

// readable is the latest reading in which no probe failed that has a baseline. The caller holds mu.
func (s *Subject) readable() *history.Reading {
	for _, m := range slices.Backward(s.trace.Readings) {
		if len(m.Reading.Errors) <= len(s.baseline.Errors) {
			return m.Reading
		}
	}
	return s.baseline
}

// recordReading records a copy, since the recorder redacts in place. The caller holds mu.
func (s *Subject) recordReading(reading *history.Reading) {
	recorded := *reading
	s.latest, recorded.Errors = reading, maps.Clone(recorded.Errors)
	s.recordLocked(&history.Record{Reading: &recorded})
}

// Answered implements observe.Subject.
func (s *Subject) Answered() {
	s.wasRead.Notify()
	s.play.changed.Notify()
}

// Awaited implements observe.Subject.
func (s *Subject) Awaited() bool {
	var demand scenarios.Expect
	if waiting := s.play.waiting.Load(); waiting != nil {
		demand = waiting.demand
	}
	return !s.play.isDone() && len(s.awaited(demand)) > 0
}

// owedLocked lists all that the latest reading lacks. The caller holds mu.
func (s *Subject) owedLocked(demand scenarios.Expect) []discrepancy.Discrepancy {
	if !demand.IsZero() {
		return s.trace.Owed(demand)
	}
	if s.stale {
		s.owed, s.stale = s.trace.Owed(demand), false
	}
	return s.owed
}

// Owes reports whether the latest reading lacks anything, even if that is no longer waited for.
func (s *Subject) Owes() bool { return s.owes(scenarios.Expect{}) }

func (s *Subject) owes(demand scenarios.Expect) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.owedLocked(demand)) > 0
}

// awaited lists what the latest reading lacks, and waiting may yet bring.
func (s *Subject) awaited(demand scenarios.Expect) []discrepancy.Discrepancy {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.worthWaitingFor(s.owedLocked(demand))
}

// worthWaitingFor leaves out what this subject or a control has lacked for good. The caller holds mu.
func (s *Subject) worthWaitingFor(owed []discrepancy.Discrepancy) (worth []discrepancy.Discrepancy) {
	for _, d := range owed {
		_, lost := s.play.learnt.lost.Load(d.Symptom)
		if !lost && !s.givenUp[d.Symptom] && s.baseline.Errors[d.Probe.Key] == "" {
			worth = append(worth, d)
		}
	}
	return worth
}

// outstanding lists all that the subject owes: what does not show, and what was not acknowledged.
func (s *Subject) outstanding(demand scenarios.Expect) []discrepancy.Discrepancy {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Concat(s.owedLocked(demand), s.trace.Refusals())
}

func (s *Subject) giveUp(on []discrepancy.Discrepancy) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.givenUp == nil {
		s.givenUp = map[string]bool{}
	}
	for _, d := range on {
		s.givenUp[d.Symptom] = true
	}
}

// withTrace calls f with the subject's trace, which f must not keep.
func withTrace[T any](s *Subject, f func(*discrepancy.Trace) T) T {
	s.mu.Lock()
	defer s.mu.Unlock()
	return f(s.trace)
}

// Moved is when a reading last differed from the one before it.
func (s *Subject) Moved() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.moved
}

// showsNoAnswer reports whether no reading has moved since the latest step began to deliver.
func (s *Subject) showsNoAnswer() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.moved.Before(s.sending)
}
