package reports

import (
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/reports/internal/plain"
)

// A Comparison says how a report differs from its baseline.
type Comparison struct {
	New       []Difference `json:"new" jsonschema_description:"What the baseline does not accept."`
	Fixed     []Difference `json:"fixed" jsonschema_description:"What it accepts, and no longer happens."`
	Unchanged []Difference `json:"unchanged" jsonschema_description:"What it accepts, and still happens."`
	Untested  []Difference `json:"untested" jsonschema_description:"What it accepts, and this run did not judge."`
}

// A Difference is one rule's verdict on one probe, in some scenarios.
type Difference struct {
	Verdict   Verdict  `json:"verdict"`
	Rule      string   `json:"rule"`
	Probe     string   `json:"probe,omitempty"`
	Scenarios []string `json:"scenarios"`
	// Message is that of one of the results, where there are any.
	Message string `json:"message,omitempty"`
	Run     int    `json:"run"`
}

// compare is nil if no run has a baseline.
func (r *Report) compare() *Comparison {
	if !slices.ContainsFunc(r.configs, func(c *config) bool { return c.run.Baseline != nil }) {
		return nil
	}
	x := &Comparison{[]Difference{}, []Difference{}, []Difference{}, []Difference{}}
	for _, c := range r.configs {
		x.addPresent(c)
		if c.run.Baseline == nil {
			continue
		}
		for _, a := range c.run.Baseline.Accepted {
			if concerns(a, c.run) && counts(Verdict(a.Verdict), c.run.Strict) {
				x.addAbsent(c, a)
			}
		}
	}
	slices.SortStableFunc(x.New, func(a, b Difference) int { return WorseFirst(a.Verdict, b.Verdict) })
	return x
}

func (x *Comparison) addPresent(c *config) {
	for _, e := range c.entries {
		if !counts(e.Verdict, c.run.Strict) {
			continue
		}
		for _, probe := range e.probes() {
			list := &x.Unchanged
			if e.Known == "" && acceptance(c.run, e.Result, probe) == nil {
				list = &x.New
			}
			i := slices.IndexFunc(*list, func(d Difference) bool {
				return d.Run == c.first && d.Verdict == e.Verdict && d.Rule == e.Rule && d.Probe == probe
			})
			if i < 0 {
				i, *list = len(*list), append(*list, Difference{Verdict: e.Verdict, Rule: e.Rule, Probe: probe, Run: c.first})
			}
			d := &(*list)[i]
			// Where several probes drew a result, its message may be about another.
			if d.Scenarios = append(d.Scenarios, e.Scenario); e.Probes == probe {
				d.Message = cmp.Or(d.Message, e.Message)
			}
		}
	}
}

// addAbsent sorts what an entry of the baseline accepts, and the run did not show, into fixed and untested.
func (x *Comparison) addAbsent(c *config, a history.Accepted) {
	var mended []Entry
	persists := false
	for _, e := range c.entries {
		switch {
		case e.Rule != a.Rule || e.Verdict == Skipped:
		case counts(e.Verdict, c.run.Strict) && slices.Contains(e.probes(), a.Probe):
			persists = true
		// A result that is undecided, or worse on another probe, says nothing of this one.
		case lists(a, e.Scenario) && e.Verdict != Inconclusive && WorseFirst(Verdict(a.Verdict), e.Verdict) <= 0 && c.reads(a.Probe):
			mended = append(mended, e)
		}
	}
	// A race that was won this time proves nothing while the bug shows elsewhere, or may do so in a scenario that was not judged.
	if persists || len(mended) < len(a.Scenarios) {
		mended = slices.DeleteFunc(mended, func(e Entry) bool { return e.Chance })
	}
	d := Difference{Verdict: Verdict(a.Verdict), Rule: a.Rule, Probe: a.Probe, Scenarios: scenarioNames(mended), Run: c.first}
	if len(mended) > 0 {
		x.Fixed = append(x.Fixed, d)
	} else if !persists {
		d.Scenarios = a.Scenarios
		x.Untested = append(x.Untested, d)
	}
}

// reads reports whether the config still has a probe. Deleting one fixes nothing.
func (c *config) reads(probe string) bool {
	contract := c.run.Contract
	switch kind, name, _ := strings.Cut(probe, "."); kind {
	case "effects":
		return slices.ContainsFunc(contract.Effects, func(e history.Effect) bool { return e.Name == name })
	case "facts":
		return slices.Contains(contract.Facts, name)
	case history.StateKey:
		return len(contract.States) > 0
	}
	return true
}

// Headline counts the differences of each kind.
func (x *Comparison) Headline() string {
	var parts []string
	for _, group := range x.groups() {
		if len(group.Differences) > 0 || group.Name == "new" {
			parts = append(parts, strconv.Itoa(len(group.Differences))+" "+group.Name)
		}
	}
	return strings.Join(parts, ", ")
}

type differenceGroup struct {
	Name        string
	Tone        Verdict
	Differences []Difference
}

func (x *Comparison) groups() []differenceGroup {
	return []differenceGroup{{"new", Fail, x.New}, {"fixed", Pass, x.Fixed}, {"unchanged", accepted, x.Unchanged}, {"not tested", Skipped, x.Untested}}
}

// A differenceLine is a difference as every output words it.
type differenceLine struct {
	Tone Verdict
	Text string
}

func (r *Report) differenceLines() (lines []differenceLine) {
	for _, group := range r.Comparison.groups() {
		for _, d := range group.Differences[:min(len(group.Differences), maxFindings)] {
			text := group.Name + ": " + d.Rule
			if d.Probe != "" {
				text += " on " + d.Probe
			}
			if d.Verdict != Fail {
				text += " (" + string(d.Verdict) + ")"
			}
			if len(d.Scenarios) > 0 {
				text += ", in " + plain.List(d.Scenarios, 3)
			}
			if len(r.configs) > 1 {
				text += ", of " + r.Runs[d.Run].config.name()
			}
			if group.Tone == Fail && d.Message != "" {
				text += ": " + plain.Excerpt(d.Message, 240)
			}
			lines = append(lines, differenceLine{group.Tone, plain.Line(text)})
		}
		if extra := len(group.Differences) - maxFindings; extra > 0 {
			lines = append(lines, differenceLine{group.Tone, group.Name + ": " + strconv.Itoa(extra) + " more"})
		}
	}
	return lines
}

func (p *printer) differences(r *Report) {
	for _, line := range r.differenceLines() {
		p.prose(2, p.mark(line.Tone), normal, line.Text)
	}
}

func (p *printer) comparison(r *Report) {
	if r.Comparison != nil {
		p.blank()
		p.line(0, p.paint(bold, "Against the baseline: "+r.Comparison.Headline()))
		p.differences(r)
	}
}

func (s *summary) comparison(r *Report) {
	if r.Comparison == nil {
		return
	}
	s.printf("**Against the baseline: %s.**\n", r.Comparison.Headline())
	p := new(printer)
	if p.differences(r); p.out.Len() > 0 {
		s.code(p.out.String())
	}
	s.printf("\n")
}

// Diff reports on the later runs, with the earlier ones as their baseline. What either had accepted plays no part.
func Diff(earlier, later []Judged, strict bool) *Report {
	against := func(runs []Judged, baseline *history.Baseline) *Report {
		runs = slices.Clone(runs)
		for i, run := range runs {
			runs[i] = run.Against(baseline, strict)
			runs[i].History.Run.KnownFailures = nil
		}
		return New(runs...)
	}
	return against(later, against(earlier, nil).Baseline(strict))
}

// PrintComparison writes only how the report differs from its baseline. It must have one.
func (r *Report) PrintComparison(w io.Writer, style Style) error {
	p := &printer{Style: style}
	p.differences(r)
	p.blank()
	p.line(0, p.paint(bold, r.Comparison.Headline()))
	_, err := io.WriteString(w, p.out.String())
	return err
}
