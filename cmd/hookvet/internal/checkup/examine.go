package checkup

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hookvet/hookvet/cmd/hookvet/internal/sheet"
	"github.com/hookvet/hookvet/internal/harness/plan"
	"github.com/hookvet/hookvet/reports"
	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/suites/rules"
)

const (
	logLines   = 10
	mostValues = 8
)

// An exam reads a history into a chart.
type exam struct {
	*Chart
	plan    *plan.Plan
	history *history.History
	survey  *rules.Survey

	opened   []*history.Open
	attempts []*history.Attempt
	readings []*history.Reading
	calls    []*history.Call
	actions  []*history.Action
	log      []*history.Log
}

func examine(p *plan.Plan, judged reports.Judged) *Chart {
	h := judged.History
	e := &exam{Chart: &Chart{Verdict: reports.Pass}, plan: p, history: h, survey: rules.NewSurvey(h)}
	for _, r := range h.Records {
		e.opened, e.attempts, e.readings = collect(e.opened, r.Open), collect(e.attempts, r.Attempt), collect(e.readings, r.Reading)
		e.calls, e.log = collect(e.calls, r.Call), collect(e.log, r.Log)
		// A repeat only looks for a cause, and may well have a visitor turned away.
		if play := h.Play(r.Play); play == nil || play.Role != history.Repeat {
			e.actions = collect(e.actions, r.Action)
		}
	}
	if h.End.Problem != "" {
		e.broken("stopped", "%s", h.End.Problem)
	}
	e.readSetup()
	e.readDeliveries()
	e.readProbes()
	e.readActions()
	e.readResults(judged)
	e.readCalls()
	if len(e.Broken) > 0 {
		for _, line := range e.log[max(0, len(e.log)-logLines):] {
			e.Log = append(e.Log, sheet.Row{Label: line.Process, Text: line.Line})
		}
	}
	return e.Chart
}

func collect[T any](list []*T, item *T) []*T {
	if item == nil {
		return list
	}
	return append(list, item)
}

// add gives each label one row in a section: the first thing said of it is the nearest to the cause.
func add(section *[]sheet.Row, label, format string, args ...any) {
	if !has(*section, label) {
		*section = append(*section, sheet.Row{Label: label, Text: fmt.Sprintf(format, args...)})
	}
}

func has(section []sheet.Row, label string) bool {
	return slices.ContainsFunc(section, func(row sheet.Row) bool { return row.Label == label })
}

func (e *exam) broken(label, format string, args ...any) {
	add(&e.Broken, label, format, args...)
	if e.Verdict == reports.Pass {
		e.Verdict = reports.Inconclusive
	}
}

func (e *exam) readSetup() {
	if len(e.opened) == 0 {
		return
	}
	cfg := e.plan.Config
	if cfg.App.Owned() {
		add(&e.Works, "app", "started")
	}
	if len(cfg.Before) > 0 {
		add(&e.Works, "before", "ran")
	}
	// The first subjects get no object from an app that creates it late.
	switch first := e.opened[max(0, slices.IndexFunc(e.opened, func(o *history.Open) bool { return o.Adopted }))]; {
	case first.Adopted:
		add(&e.Works, "setup", "the app made the provider's object for order %s", first.Order)
	case len(cfg.AllSetup()) > 0:
		add(&e.Works, "setup", "ran, first for order %s", first.Order)
	}
}

func (e *exam) readDeliveries() {
	var acked []string
	var slowest time.Duration
	for _, a := range e.attempts {
		if a.Acked {
			slowest = max(slowest, a.Took)
			for _, event := range a.Events {
				acked = append(acked, event.Type)
			}
		}
	}
	if len(acked) == 0 {
		return // The run has stopped, and said why.
	}
	add(&e.Works, "url", "acknowledged %d of %d requests, the slowest in %s of a budget of %s",
		len(acked), len(e.attempts), slowest.Round(time.Millisecond), e.history.Run.Contract.Ack)
	if refused := e.survey.Refused(); len(refused) > 0 {
		add(&e.Warnings, "events", "the receiver refused %s.\nIf the endpoint does not subscribe to these, write: events: [%s]",
			strings.Join(refused, ", "), strings.Join(distinct(acked), ", "))
	}
}

func (e *exam) readProbes() {
	for _, key := range e.survey.Probes() {
		failure := ""
		for _, reading := range e.readings {
			failure = cmp.Or(failure, reading.Errors[key])
		}
		switch blind := e.survey.Blind(key); {
		case e.survey.Sees(key):
			add(&e.Works, key, "read %s", strings.Join(e.valuesOf(key), ", "))
		case failure != "":
			e.broken(key, "%s", failure)
		case e.history.End.Problem != "":
			// Why the run stopped is also why the probe showed nothing.
		case blind != "":
			e.broken(key, "%s", blind)
		default:
			add(&e.Warnings, key, "no clean story of this flow makes it change")
		}
	}
	cfg := e.plan.Config
	const shared = "it uses no variable such as {{order}}. Unless a cookie tells subjects apart, scenarios run one at a time and some are skipped."
	for _, effect := range cfg.Effects {
		if !cfg.NeedsSubject(&effect.Value) {
			add(&e.Warnings, "effects."+effect.Name, shared)
		}
	}
	if cfg.State != nil && !cfg.NeedsSubject(cfg.State) {
		add(&e.Warnings, history.StateKey, shared)
	}
}

// valuesOf lists the first few values that a probe gave.
func (e *exam) valuesOf(key string) []string {
	var values []string
	for _, reading := range e.readings {
		if reading.Errors[key] == "" {
			values = append(values, valueOf(reading, key))
		}
	}
	values = distinct(values)
	if strings.HasPrefix(key, history.FactKey("")) {
		return values[len(values)-1:]
	}
	return values[:min(len(values), mostValues)]
}

func valueOf(r *history.Reading, key string) string {
	switch kind, name, _ := strings.Cut(key, "."); {
	case kind == history.StateKey && r.State == nil:
		return "null"
	case kind == history.StateKey:
		return fmt.Sprintf("%.40q", *r.State)
	case kind == "effects":
		return strconv.FormatFloat(r.Effects[name], 'f', -1, 64)
	case r.Terms[name] != "":
		return fmt.Sprintf("%.40q", r.Terms[name])
	case name == history.EventTime:
		return r.EventTime.Format(time.RFC3339)
	case name == history.PaidAmount, name == history.RefundedAmount:
		return strconv.FormatFloat(r.Amounts[name], 'f', -1, 64)
	default:
		return "null"
	}
}

func (e *exam) readActions() {
	keyOf := func(a *history.Action) string {
		if a.Name == history.SweepAction {
			return "reconcile"
		}
		return "actions." + a.Name
	}
	for _, action := range e.actions {
		if action.Error != "" {
			e.broken(keyOf(action), "%s", action.Error)
		}
	}
	for _, action := range e.actions {
		if !has(e.Broken, keyOf(action)) {
			add(&e.Works, keyOf(action), "ran")
		}
	}
}

// readResults adds what the rules make of the clean stories, where no row says it already.
func (e *exam) readResults(judged reports.Judged) {
	if e.history.End.Problem != "" {
		return
	}
	report := reports.New(judged)
	for _, r := range report.Results {
		said := r.Scenario + ": " + r.Message
		switch {
		case r.Verdict == reports.Pass && r.Rule == rules.Handshake:
			add(&e.Works, "options.verify_token", "the challenge is echoed for the right token only")
		case r.Known != "":
			add(&e.Warnings, r.Rule, "%s\nA known failure: %s", said, r.Known)
		case r.Verdict == reports.Fail:
			e.Verdict = reports.Fail
			e.broken(r.Rule, "%s\nIf the config is right, this is a bug: see \"hookvet explain %s\".", said, r.Rule)
		case r.Verdict == reports.Inconclusive:
			e.broken(cmp.Or(r.Key, r.Rule), "%s", said)
		case r.Verdict == reports.Warn:
			add(&e.Warnings, r.Rule, "%s", said)
		}
	}
	for _, problem := range report.Problems {
		e.broken("run", "%s", problem.Message)
	}
}

func (e *exam) readCalls() {
	var unsimulated []string
	for _, call := range e.calls {
		if call.Unsimulated {
			unsimulated = append(unsimulated, call.Method+" "+call.Path)
		} else if call.Ignored != "" {
			add(&e.Warnings, call.Ignored, "accepted in %s %s and not honoured, so those subjects are inconclusive", call.Method, call.Path)
		}
	}
	for _, caveat := range e.plan.Traits.Caveats {
		add(&e.Warnings, "options", "%s", caveat)
	}
	if served := len(e.calls) - len(unsimulated); served > 0 {
		add(&e.Works, "API", "the receiver's calls reach the simulator")
	}
	if unsimulated = distinct(unsimulated); len(unsimulated) > 0 {
		add(&e.Warnings, "API", "not simulated, and so refused: %s", strings.Join(unsimulated[:min(len(unsimulated), mostValues)], ", "))
	}
	// A handler that asks the real provider about a simulated object fails, often in silence.
	reached := slices.ContainsFunc(e.attempts, func(a *history.Attempt) bool { return a.Acked || a.Status >= 500 || a.TimedOut })
	if hosts := e.plan.Traits.Hosts; len(e.calls) == 0 && len(hosts) > 0 && (reached && len(e.Broken) > 0 || has(e.Works, "reconcile")) {
		add(&e.Warnings, "API", "the receiver made no call to the simulator.\nIf it calls %s, %s.", hosts[0], e.wayToSimulator())
	}
}

// wayToSimulator names the step that is left to send the receiver's API calls to hookvet.
func (e *exam) wayToSimulator() string {
	switch cfg := e.plan.Config; {
	case cfg.App.Owned():
		return "point its base URL at {{api_url}}, since its client ignores the proxy"
	case cfg.Listen.Proxy != "":
		return `start it with "hookvet env"; if its client ignores the proxy, point its base URL at listen.api`
	case cfg.Listen.API != "":
		return "point its base URL at listen.api, " + cfg.Listen.API
	}
	return `set listen.proxy and start it with "hookvet env", or point its base URL at listen.api`
}

// distinct keeps the first of each value, in order.
func distinct(values []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(values, func(value string) bool {
		repeated := seen[value]
		seen[value] = true
		return repeated
	})
}
