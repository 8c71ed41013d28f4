package reports

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/reports/internal/plain"
)

// probes lists the probes that drew the result. One that rests on none has the empty name.
func (r Result) probes() []string { return strings.Split(r.Probes, ",") }

func (r Result) isTransient() bool { return r.Symptom != nil && r.Symptom.Transient }

// counts reports whether a verdict keeps a run from passing.
func counts(verdict Verdict, strict bool) bool {
	return verdict == Fail || verdict == Inconclusive || strict && verdict == Warn
}

// Baseline accepts the report's failures and inconclusive results, and its warnings too if strict is set or a run was strict.
func (r *Report) Baseline(strict bool) *history.Baseline {
	baseline := &history.Baseline{Accepted: []history.Accepted{}}
	index := map[[6]string]int{}
	for _, c := range r.configs {
		file := ""
		if slices.ContainsFunc(r.configs, func(other *config) bool {
			return other.run.Provider == c.run.Provider && other.run.Flow == c.run.Flow && other.file() != c.file()
		}) {
			file = c.file()
		}
		for _, e := range c.entries {
			if !counts(e.Verdict, strict || c.run.Strict) {
				continue
			}
			for _, probe := range e.probes() {
				key := [6]string{c.run.Provider, c.run.Flow, file, e.Rule, probe, string(e.Verdict)}
				if _, listed := index[key]; !listed {
					index[key] = len(baseline.Accepted)
					baseline.Accepted = append(baseline.Accepted, history.Accepted{
						Provider: c.run.Provider, Flow: c.run.Flow, Config: file, Rule: e.Rule, Probe: probe, Verdict: string(e.Verdict), Scenarios: []string{},
					})
				}
				// A scenario that failed by luck is not listed, since its next pass would look like a fix.
				if a := &baseline.Accepted[index[key]]; !e.isTransient() {
					a.Scenarios = append(a.Scenarios, e.Scenario)
				}
			}
		}
	}
	// A fixed order keeps the difference between two versions of the file small.
	for i, a := range baseline.Accepted {
		slices.Sort(a.Scenarios)
		baseline.Accepted[i].Scenarios = slices.Compact(a.Scenarios)
	}
	slices.SortFunc(baseline.Accepted, func(a, b history.Accepted) int {
		return slices.Compare([]string{a.Provider, a.Flow, a.Config, a.Rule, a.Probe, a.Verdict}, []string{b.Provider, b.Flow, b.Config, b.Rule, b.Probe, b.Verdict})
	})
	return baseline
}

func (c *config) file() string { return cleanPath(c.run.Config) }

func cleanPath(file string) string { return path.Clean(filepath.ToSlash(file)) }

func concerns(a history.Accepted, run *history.Run) bool {
	return a.Provider == run.Provider && a.Flow == run.Flow && (a.Config == "" || cleanPath(a.Config) == cleanPath(run.Config))
}

func lists(a history.Accepted, scenario string) bool {
	return slices.ContainsFunc(a.Scenarios, func(glob string) bool {
		matches, _ := path.Match(glob, scenario) // It was checked when the file was read.
		return matches
	})
}

// acceptance returns the entry of the run's baseline that accepts a result on one probe, if any.
// An entry reaches beyond its own scenarios only to where chance decides, and to
// harm from another scenario's crash or sweep, whose victims differ from shard to shard.
func acceptance(run *history.Run, r Result, probe string) *history.Accepted {
	if run.Baseline == nil {
		return nil
	}
	for i, a := range run.Baseline.Accepted {
		if concerns(a, run) && a.Rule == r.Rule && a.Probe == probe && WorseFirst(Verdict(a.Verdict), r.Verdict) <= 0 &&
			(lists(a, r.Scenario) || r.After != "" || r.Chance || r.isTransient()) {
			return &run.Baseline.Accepted[i]
		}
	}
	return nil
}

// InBaseline reports whether the run's baseline accepts a result, on every probe that drew it.
func InBaseline(run *history.Run, r Result) bool {
	return !slices.ContainsFunc(r.probes(), func(probe string) bool { return acceptance(run, r, probe) == nil })
}

// applyBaseline marks what the baseline accepts, and objects to the other warnings of a strict run.
func (c *config) applyBaseline() {
	var warned []string
	for i := range c.entries {
		e := &c.entries[i]
		switch {
		case !counts(e.Verdict, c.run.Strict) || e.Known != "":
		case InBaseline(c.run, e.Result):
			reason := acceptance(c.run, e.Result, e.probes()[0]).Reason
			e.Known = cmp.Or(plain.Line(reason), "in the baseline")
		case e.Verdict == Warn:
			warned = append(warned, e.Scenario)
		}
	}
	if warned = slices.Compact(warned); len(warned) > 0 {
		c.problem(Fail, "--strict fails on the warnings in %s.", plain.List(warned, 4))
	}
}

// Against returns the run as if it had been played with this baseline and strictness. What it saves stays as it was.
func (j Judged) Against(baseline *history.Baseline, strict bool) Judged {
	h, run := *j.History, *j.History.Run
	run.Baseline, run.Strict = baseline, strict
	h.Run, j.History = &run, &h
	return j
}
