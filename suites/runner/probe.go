package runner

import (
	"context"
	"maps"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
	"github.com/hookvet/hookvet/simulator/providers"
	"github.com/hookvet/hookvet/suites/target/config"
)

// takeBaseline reads the subject after its setup, once the readings are steady.
func (p *player) takeBaseline(ctx context.Context) error {
	// An app may go on working after it has answered, for instance to confirm the order by mail.
	restless := drivesApp(p.Config.Setup)
	if restless {
		if err := pause(ctx, time.Until(p.setUpAt.Add(p.lag.several()))); err != nil {
			return err
		}
	}
	patience, survey := p.lag.several(), p.surveyed.Load()
	if survey != nil {
		patience = p.contract.Settle
	}
	var before *history.Reading
	for wait, deadline := shortestPause, time.Now().Add(patience); ; wait = min(2*wait, longestPause) {
		reading := p.probe(ctx)
		failing := slices.ContainsFunc(slices.Collect(maps.Keys(reading.Errors)), func(key string) bool { return survey == nil || survey.Sees(key) })
		if !failing && (!restless || reflect.DeepEqual(before, reading)) || time.Now().After(deadline) {
			p.startFrom(reading)
			return context.Cause(ctx)
		}
		if before = reading; pause(ctx, wait) != nil {
			return context.Cause(ctx)
		}
	}
}

func (p *player) startFrom(baseline *history.Reading) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.baseline, p.latest = baseline, baseline
	p.api.Shown(p.id) // From now on, a lookup dates the subject's next change.
	p.recordReading()
}

// recordReading records a copy, since the recorder redacts in place. The caller holds mu.
func (p *player) recordReading() {
	recorded := *p.latest
	recorded.Errors = maps.Clone(recorded.Errors)
	p.record(&history.Record{Reading: &recorded})
}

// read takes a reading, and records it if it differs from the last.
func (p *player) read(ctx context.Context) {
	p.reading.Lock()
	defer p.reading.Unlock()
	reading := p.probe(ctx)
	p.mu.Lock()
	defer p.mu.Unlock()
	// What the receiver did through the API must be on record before a reading that shows it.
	p.catchUp()
	if ctx.Err() != nil || p.baseline == nil {
		return
	}
	// A probe that had no baseline can show no change.
	for key, problem := range p.baseline.Errors {
		fail(reading, key, problem)
	}
	if !reflect.DeepEqual(reading, p.latest) {
		if len(reading.Errors) == len(p.latest.Errors) {
			p.movedAt = time.Now()
			p.lastMove.Store(p.movedAt.UnixNano())
		}
		p.latest = reading
		p.recordReading()
	}
}

func (e *Engine) readAll(ctx context.Context, players []*player) {
	_ = inParallel(cap(e.probing), players, func(p *player) error {
		p.read(ctx)
		return nil
	})
}

// probe runs every probe of the config once.
func (p *player) probe(ctx context.Context) *history.Reading {
	reading := new(history.Reading)
	// A witness times the receiver, and so must not queue behind our own readings.
	if p.role != history.Witness {
		if acquire(ctx, p.probing) != nil {
			return reading
		}
		defer release(p.probing)
	}
	note := func(key string, err error) {
		if err != nil {
			fail(reading, key, err.Error())
		}
	}
	cfg := p.Config
	for i, effect := range p.contract.Effects {
		note(effect.Key(), p.probeEffect(ctx, effect, &cfg.Effects[i].Value, reading))
	}
	if cfg.State != nil {
		value, err := p.session.Run(ctx, &cfg.State.Action, nil)
		if note(history.StateKey, err); err == nil && !value.Null {
			reading.State = new(p.stateText(value.Text))
		}
	}
	for name, fact := range map[string]*config.Amount{history.PaidAmount: cfg.Facts.PaidAmount, history.RefundedAmount: cfg.Facts.RefundedAmount} {
		if fact != nil {
			note(history.FactKey(name), p.probeAmount(ctx, name, fact, reading))
		}
	}
	if cfg.Facts.EventTime != nil {
		value, err := p.session.Run(ctx, cfg.Facts.EventTime, nil)
		if err == nil && !value.Null && value.Text != "" {
			reading.EventTime, err = value.Time()
			reading.EventTime = reading.EventTime.UTC()
		}
		note(history.FactKey(history.EventTime), err)
	}
	return reading
}

func fail(reading *history.Reading, key, problem string) {
	if reading.Errors == nil {
		reading.Errors = map[string]string{}
	}
	reading.Errors[key] = problem
}

// stateText keeps secrets out of a state's value, unless the config lists it.
func (e *Engine) stateText(text string) string {
	for _, values := range e.contract.States {
		if slices.ContainsFunc(values, func(v *string) bool { return v != nil && *v == text }) {
			return text
		}
	}
	return e.recorder.Clean(text)
}

func (p *player) probeEffect(ctx context.Context, effect history.Effect, from *config.Effect, reading *history.Reading) error {
	if reading.Effects == nil {
		reading.Effects = map[string]float64{}
	}
	messages := 0
	for step := range scenarios.Walk(p.scenario.Steps) {
		if _, ok := step.(scenarios.Change); ok && effect.PerMessage {
			messages++
		}
	}
	subject := p.ledger.Story(p.id).Subject
	for message := range max(messages, 1) {
		var about map[string]string
		if message > 0 {
			about = p.provider.IDs(subject, message)
			about["text"] = subject.Text(message)
		}
		count, err := p.count(ctx, from, about)
		if err != nil {
			return err
		}
		reading.Effects[effect.Gauge(message)] = count
	}
	if !effect.PerMessage || effect.ByText || !scenarios.Has(p.scenario.Steps, isForeign) {
		return nil
	}
	// Another number's message has an id of its own, which the probe must be given to see it booked.
	for message := range messages + 1 {
		count, err := p.count(ctx, from, p.provider.IDs(subject.Twin(), message))
		if err != nil {
			return err
		}
		reading.Effects[effect.Name] += count
	}
	return nil
}

func isForeign(d scenarios.Deliver) bool { return d.Variant == scenarios.Foreign }

func (p *player) count(ctx context.Context, effect *config.Effect, about map[string]string) (float64, error) {
	if effect.Capture.IsSet() {
		vars := p.session.Vars()
		maps.Copy(vars, about)
		return p.target.Count(*effect, vars)
	}
	value, err := p.session.Run(ctx, &effect.Action, about)
	if err != nil {
		return 0, err
	}
	return value.Number()
}

func (p *player) probeAmount(ctx context.Context, name string, fact *config.Amount, reading *history.Reading) error {
	value, err := p.session.Run(ctx, &fact.Action, nil)
	if err != nil {
		return err
	}
	amount, err := value.Number()
	if err != nil {
		return err
	}
	if fact.Major() {
		amount *= math.Pow10(providers.Decimals(p.ledger.Story(p.id).Truth.Own().Currency))
	}
	if reading.Amounts == nil {
		reading.Amounts = map[string]float64{}
	}
	reading.Amounts[name] = amount
	return nil
}

// probesNameSubject reports whether every probe uses a variable of the subject.
func (p *Plan) probesNameSubject() bool {
	cfg := p.Config
	for i := range cfg.Effects {
		if !cfg.NeedsSubject(&cfg.Effects[i].Value.Action) && !cfg.NeedsSubject(&cfg.Effects[i].Value.Capture) {
			return false
		}
	}
	facts := cfg.Facts
	return (cfg.State == nil || cfg.NeedsSubject(cfg.State)) &&
		(facts.PaidAmount == nil || cfg.NeedsSubject(facts.PaidAmount)) &&
		(facts.RefundedAmount == nil || cfg.NeedsSubject(facts.RefundedAmount)) &&
		(facts.EventTime == nil || cfg.NeedsSubject(facts.EventTime))
}
