package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hookvet/hookvet/internal/harness/discrepancy"
	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
	"github.com/hookvet/hookvet/simulator"
)

// explainSilence says which part is off if the first control showed nothing at all, in any variation.
func (e *Engine) explainSilence(untouched, first *Play) error {
	if err := cmp.Or(e.Err(), untouched.failed(), first.failed()); err != nil {
		return err
	}
	tried := subjectsOf(first.attempts())
	// This comes first, since the return page or a timer can move the probes with no webhook at all.
	if !slices.ContainsFunc(tried, (*Subject).isAcknowledged) {
		if attempts := withTrace(first.subjects[0], func(t *discrepancy.Trace) []*history.Record { return slices.Clone(t.Attempts) }); len(attempts) > 0 {
			return fmt.Errorf("%w%s%s", e.refusal(attempts[len(attempts)-1].Attempt), e.unsimulatedCall()+e.strayObject(), e.lastWords())
		}
	}
	if slices.ContainsFunc(tried, func(s *Subject) bool { return !s.Moved().IsZero() }) {
		return nil
	}
	var silences []string
	for _, d := range first.subjects[0].outstanding(scenarios.Expect{}) {
		if d.Kind == discrepancy.Unreadable {
			silences = append(silences, d.Detail)
		} else if d.Kind != discrepancy.Refused {
			silences = append(silences, d.Probe.Key+" showed nothing in a clean story: "+d.Detail)
		}
	}
	if len(silences) == 0 {
		return nil
	}
	sent, _ := first.lastSent()
	return errors.New("the receiver acknowledged a clean story, but no probe showed anything within " + time.Since(sent).Round(time.Second).String() + ": " +
		strings.Join(silences, "; ") + ". Check that the probes read where the receiver writes, that setup and payload let it find its order, " +
		"and that timing.settle is long enough" + e.unsimulatedCall() + e.strayObject() + e.lastWords())
}

const neverAcked = "the provider took none of its answers for an acknowledgement"

// missedAck reports whether a control worked, but was only ever answered with a 2xx that the provider does not take.
func (p *Play) missedAck() bool {
	s := p.subjects[0]
	return p.failed() == nil && !s.isAcknowledged() && !s.Moved().IsZero() && withTrace(s, func(t *discrepancy.Trace) bool {
		return slices.ContainsFunc(t.Attempts, func(r *history.Record) bool { return r.Attempt.Wanted != "" })
	})
}

// standsForAck reports whether a status that the provider does not take is this receiver's way to report success.
// Its deliveries then count as through, so that the one bug is reported once and the other rules are still judged.
func (e *Engine) standsForAck(status int) bool { return status/100 == 2 && e.learnt.missesAck.Load() }

// unsimulatedCall names the first call that the simulator could not answer, which may be all that is wrong.
func (e *Engine) unsimulatedCall() (text string) {
	e.Recorder.View(func(h *history.History) {
		if len(h.Unsimulated) > 0 {
			call := h.Unsimulated[0].Call
			text = fmt.Sprintf(". The receiver had called %s %.200s, which hookvet does not simulate", call.Method, call.Path)
		}
	})
	return text
}

// lastWords quotes the end of the log of an app that hookvet owns, which its user sees nowhere else.
func (e *Engine) lastWords() string {
	const most = 8
	var lines []string
	e.Recorder.View(func(h *history.History) {
		for _, r := range slices.Backward(h.Records) {
			if r.Log != nil && len(lines) < most {
				lines = append(lines, fmt.Sprintf("  %.300s", r.Log.Line))
			}
		}
	})
	if len(lines) == 0 {
		return ""
	}
	slices.Reverse(lines)
	return ". The app's last output:\n" + strings.Join(lines, "\n")
}

// refusal says why the receiver took nothing that it was sent, going by the last attempt.
func (e *Engine) refusal(a *history.Attempt) error {
	switch {
	case a.Status == 0:
		return fmt.Errorf("the receiver at %s is down or does not answer: %s", a.URL, a.Error)
	case a.Status/100 == 2:
		return fmt.Errorf("the receiver at %s answered every genuine event of a clean story in a way that %s counts as a failure: the last answer was %d %.200q. It must be %s",
			a.URL, e.Traits.Name, a.Status, a.Reply, acknowledgement(e.Traits))
	}
	advice := cmp.Or(map[int]string{
		400: "Check that secret is the one it verifies with, and that options.api_version is one its SDK accepts",
		401: "Check secret, and that no login stands before the endpoint",
		403: "Check secret, and that no CSRF or login middleware stands before the endpoint",
		404: "Check url, and that setup makes the order that the event names",
		405: "Check url",
		419: "Exempt the endpoint from CSRF protection",
		429: "Lower timing.rate",
	}[a.Status], map[int]string{
		3: "The provider follows no redirect: check url, and that no login stands before the endpoint",
	}[a.Status/100], "Its log should say why")
	return fmt.Errorf("the receiver at %s refused every genuine event of a clean story: the last answer was %d %.200q. %s", a.URL, a.Status, a.Reply, advice)
}

// acknowledgement describes the answer that a provider wants.
func acknowledgement(traits simulator.Traits) string {
	var statuses []string
	for _, status := range traits.AckStatuses {
		statuses = append(statuses, strconv.Itoa(status))
	}
	wanted := cmp.Or(strings.Join(statuses, " or "), "2xx")
	if traits.AckBody != "" {
		wanted += " with " + traits.AckBody + " in its body"
	}
	return wanted
}
