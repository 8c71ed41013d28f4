// Package serve plays the provider by hand: a person makes the changes, and says what to deliver.
package serve

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/hookvet/hookvet/internal/harness/delivery"
	"github.com/hookvet/hookvet/internal/harness/engine"
	"github.com/hookvet/hookvet/internal/harness/plan"
	"github.com/hookvet/hookvet/internal/harness/runner"
	"github.com/hookvet/hookvet/internal/harness/target/config"
	"github.com/hookvet/hookvet/reports"
	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
	"github.com/hookvet/hookvet/simulator"
)

// mostTries is how often a delivery made by hand is tried. The pauses between grow by a second each.
const mostTries = 4

// A Server is a provider that a person drives. It sends nothing of its own
// accord, except the news of what the app changes through the API. Its methods
// are for one goroutine, and their errors hold no secrets.
type Server struct {
	runner *runner.Runner
	// scenarios plays those, on an engine of its own. It is nil until its controls have been played.
	scenarios *runner.Runner
	// before is put off until it is needed, since the app may be started after the simulator.
	before config.Actions
	// subjects holds those made by hand or by the app, by id; passed, the strangers that scenarios made.
	subjects map[int]*engine.Subject
	passed   map[int]bool
	// retries holds when each refused delivery is tried again.
	retries []retry
	// played counts the plays of each scenario, since a run uses a name once.
	played map[string]int
	// told counts the records that News has given.
	told int
}

type retry struct {
	*engine.Delivery
	due time.Time
}

// Start starts whatever the config asks for, and plays nothing.
func Start(ctx context.Context, p *plan.Plan, options runner.Options) (*Server, error) {
	cfg, own := *p.Config, *p
	m := &Server{before: cfg.Before, subjects: map[int]*engine.Subject{}, passed: map[int]bool{}, played: map[string]int{}}
	if cfg.Before = nil; !cfg.App.Owned() {
		cfg.App.Ready = config.Text{}
	}
	own.Config = &cfg
	own.Keep(func(string) bool { return false })
	var err error
	if m.runner, err = runner.Connect(ctx, &own, options); err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

// Stop stops the app and its services. News then has the last of the app's output.
func (m *Server) Stop() error {
	m.closeScenarios()
	m.runner.Engine.Close()
	return m.runner.Redact(m.runner.Target.Close())
}

// Close stops all that Start started.
func (m *Server) Close() error {
	m.closeScenarios()
	_, err := m.runner.Close()
	return m.runner.Redact(err)
}

func (m *Server) closeScenarios() {
	if m.scenarios != nil {
		m.scenarios.Engine.Close()
		m.scenarios = nil
	}
}

// Variable returns one of the run's variables, such as api_url.
func (m *Server) Variable(name string) string {
	return m.runner.Recorder.Redact(m.runner.Target.Session().Vars()[name])
}

// News returns what has been recorded since the last call, apart from the records of scenarios.
func (m *Server) News() []*history.Record {
	var news []*history.Record
	m.runner.Recorder.View(func(h *history.History) { news, m.told = slices.Clone(h.Records[m.told:]), len(h.Records) })
	return slices.DeleteFunc(news, func(r *history.Record) bool { return r.Play != 0 && m.subjects[r.Subject] == nil })
}

func (m *Server) runBefore(ctx context.Context) error {
	err := m.runner.Target.Session().RunAll(ctx, m.before, nil)
	if err == nil {
		m.before = nil
	}
	return err
}

// newTrial makes the play of one subject. A trial is not judged.
func (m *Server) newTrial() *engine.Play {
	r := m.runner
	return r.NewPlay(r.NewProgram(scenarios.Scenario{Name: r.Controls[0].Name, Subject: r.Traits.Subject}, history.Trial)).Begin()
}

// Open makes a subject with the config's setup, and returns its id.
func (m *Server) Open(ctx context.Context) (int, error) {
	if err := m.runBefore(ctx); err != nil {
		return 0, m.runner.Redact(err)
	}
	p := m.newTrial()
	s, err := p.Enrol(p.Invent(m.runner.Seed + uint64(len(m.subjects))))
	if err == nil {
		err = s.Open(ctx)
	}
	if err != nil {
		return 0, m.runner.Redact(err)
	}
	m.subjects[s.ID()] = s
	return s.ID(), nil
}

// Find returns the subject that has this id, order or provider's id.
func (m *Server) Find(name string) (int, error) {
	if id, err := strconv.Atoi(name); err == nil && m.subjects[id] != nil {
		return id, nil
	}
	if story, err := m.runner.Ledger.Find(name); err == nil && m.subjects[story.ID] != nil {
		return story.ID, nil
	}
	return 0, fmt.Errorf("no subject is known as %q", name)
}

// Change makes a change true of a subject, now. Its events leave at the next Poll, unless it is dropped.
func (m *Server) Change(ctx context.Context, id int, change scenarios.Change, drop bool) error {
	s := m.subjects[id]
	if _, err := m.runner.Ledger.Story(id).Truth.Apply(change); err != nil {
		return err
	}
	err := s.Change(ctx, plan.Change{Change: change, Now: true})
	if err == nil && drop {
		err = s.Drop(scenarios.Drop{Events: []string{change.Label()}})
	}
	return m.runner.Redact(err)
}

// Deliver sends a subject's events, dropped ones too, as a deliver step would, one after another.
func (m *Server) Deliver(ctx context.Context, id int, step scenarios.Deliver) (err error) {
	s := m.subjects[id]
	s.WithQueue(func(story *simulator.Story, queue *delivery.Queue) {
		absent := slices.IndexFunc(step.Events, func(label string) bool { return !queue.Has(label) })
		switch skip := m.runner.Undeliverable(story, queue, step); {
		case skip != nil:
			err = errors.New(skip.Reason)
		case step.Real() && absent >= 0:
			err = fmt.Errorf("%s has not happened to subject %d", step.Events[absent], id)
		case step.Real():
			queue.Restore(step.Events...)
		}
	})
	if err != nil {
		return err
	}
	return m.send(ctx, s, plan.Send{Deliver: step})
}

func (m *Server) send(ctx context.Context, s *engine.Subject, op plan.Send) error {
	deliveries, err := s.Pack(op)
	for _, d := range deliveries {
		m.try(ctx, d)
	}
	return m.runner.Redact(err)
}

func (m *Server) try(ctx context.Context, d *engine.Delivery) {
	if d.Try(ctx); d.WillResend() && d.Tries() < mostTries {
		m.retries = append(m.retries, retry{d, time.Now().Add(time.Duration(d.Tries()) * time.Second)})
	}
}

// Poll takes up the objects that the app has made, sends what waits, and retries what is due.
// An error says that serving cannot go on.
func (m *Server) Poll(ctx context.Context) error {
	for _, story := range m.runner.Ledger.Stories() {
		if m.subjects[story.ID] == nil && !m.passed[story.ID] && madeByApp(story) {
			m.subjects[story.ID] = m.newTrial().Adopt(m.runner.SessionOf(story))
			if err := m.subjects[story.ID].Introduce(); err != nil {
				return m.runner.Redact(err)
			}
		}
	}
	waiting := m.retries
	m.retries = nil
	for _, r := range waiting {
		if time.Now().Before(r.due) {
			m.retries = append(m.retries, r)
		} else {
			m.try(ctx, r.Delivery)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(m.subjects)) {
		if err := m.send(ctx, m.subjects[id], plan.Send{}); err != nil {
			return err
		}
	}
	return m.runner.Redact(m.runner.Target.Died())
}

func madeByApp(story *simulator.Story) bool {
	return story.Subject.Stranger && (story.Subject.Adopted || len(story.Entries) > 0)
}

// Play plays a scenario on subjects of its own, and returns a report on it alone.
// The first one is preceded by the controls.
func (m *Server) Play(ctx context.Context, s scenarios.Scenario) (*reports.Report, error) {
	ledger := m.runner.Ledger
	first := ledger.Len()
	defer func() {
		for _, story := range ledger.Stories()[first:] {
			m.passed[story.ID] = true
		}
	}()
	if err := m.runBefore(ctx); err != nil {
		return nil, m.runner.Redact(err)
	}
	// A receiver that was down may be up by now.
	if m.scenarios == nil || m.scenarios.Err() != nil {
		m.closeScenarios()
		m.scenarios = m.runner.Fork()
		if err := m.scenarios.Calibrate(); err != nil {
			return nil, m.runner.Redact(err)
		}
	}
	if m.played[s.Name]++; m.played[s.Name] > 1 {
		s.Name += "-" + strconv.Itoa(m.played[s.Name])
	}
	if err := m.scenarios.Play(s); err != nil {
		return nil, err
	}
	judged := m.scenarios.Snapshot()
	judged.Results = slices.DeleteFunc(judged.Results, func(r reports.Result) bool { return r.Scenario != s.Name })
	return reports.New(judged), nil
}
