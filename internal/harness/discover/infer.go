package discover

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hookvet/hookvet/internal/harness/runner"
	"github.com/hookvet/hookvet/internal/harness/target/action"
	"github.com/hookvet/hookvet/internal/harness/target/config"
	"github.com/hookvet/hookvet/internal/yamlfile"
	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
)

// A Probe is an effect, a fact or the state, as a config writes it.
type Probe struct {
	Name, Comment string
	// Lines holds its keys, as YAML.
	Lines []string

	// source is the table or capture that it reads.
	source string
	// tap is where the capture stands that keeps an exchange's messages.
	tap yamlfile.Pos
	// perMessage marks an effect that each message earns.
	perMessage bool
	// holds reports whether the probe's readings of some samples agree with their stories.
	holds func(samples []*sample, read func(*sample) action.Value) bool
}

// An inference turns a study into a result.
type inference struct {
	*study
	*Result
	// learning and fresh are the samples of plain stories. Each list starts with an untouched one.
	learning, fresh []*sample
	// extras are the samples of the extra stories that the endpoint heard to their end.
	extras []*sample
	// stateColumn is nil if there is none.
	stateColumn *column
	// served holds its values for a subscription that stands.
	served []string
}

func (s *study) infer(ctx context.Context) *inference {
	in := &inference{study: s, Result: &Result{}}
	for _, sample := range s.samples {
		switch {
		case sample.fresh:
			in.fresh = append(in.fresh, sample)
		case sample.plain():
			in.learning = append(in.learning, sample)
		case sample.extra && sample.variation == "" && !sample.unheard:
			in.extras = append(in.extras, sample)
		}
	}
	business := slices.DeleteFunc(slices.Clone(s.linked), func(l *linked) bool { return bookkeeping(l) != "" })
	in.setAsideUnearned(business)
	failed := func(p *Probe) bool { return !in.check(ctx, p) }
	if in.State = in.findState(business); in.State != nil && failed(in.State) {
		in.State = nil
	}
	for _, l := range business {
		in.Effects = append(in.Effects, in.tableEffects(l)...)
	}
	in.Effects = slices.DeleteFunc(append(in.withSenderEffects(in.Effects), in.captureEffects()...), failed)
	in.Facts = slices.DeleteFunc(in.findFacts(business), failed)
	in.Effects = append(in.Effects, slices.DeleteFunc(in.logEffects(), failed)...)
	in.nameEffects()
	in.explainTables()
	return in
}

// usualOnes are the samples of the most usual story that are learnt from, and usual is the first.
func (in *inference) usualOnes() []*sample { return in.learning[copies-1 : 2*(copies-1)] }
func (in *inference) usual() *sample       { return in.usualOnes()[0] }

// extra returns the sample of the extra story that ends in a verb, or nil.
func (in *inference) extra(verb scenarios.Verb) *sample {
	if at := slices.IndexFunc(in.extras, func(s *sample) bool { return s.last().Verb == verb }); at >= 0 {
		return in.extras[at]
	}
	return nil
}

// withSeveral lists the samples whose customer has had more than one subscription.
func (in *inference) withSeveral() []*sample {
	return slices.DeleteFunc(slices.Clone(in.extras), func(s *sample) bool { return s.told.Truth.Objects() < 2 })
}

// betterVariation names one that left more in the database than the usual story did, if that had no effect.
func (in *inference) betterVariation() history.Variation {
	filled := func(s *sample) (cells int) {
		for _, l := range in.linked {
			for _, cell := range slices.Concat(l.rows[s]...) {
				if cell.Text != "" && bookkeeping(l) == "" {
					cells++
				}
			}
		}
		return cells
	}
	for _, s := range in.samples {
		if len(in.Effects) == 0 && s.variation != "" && filled(s) > filled(in.usual()) {
			return s.variation
		}
	}
	return ""
}

// bookkeeping says what a table is if its rows are no business of the subject's.
func bookkeeping(l *linked) string {
	if role := l.role(); role != "" || !l.holdsEvents || !l.links[0].contains {
		return role
	}
	return "an inbox, or a log of deliveries: it names the subject only inside the events that it holds"
}

// check reads a probe as a run would, from its YAML, on the subjects that it was not learnt from.
func (in *inference) check(ctx context.Context, p *Probe) bool {
	var parsed struct {
		config.Effect `yaml:",inline"`
		Unit          string                           `yaml:"unit"`
		Values        yamlfile.Map[config.StateValues] `yaml:"values"`
	}
	err := decode(strings.Join(p.Lines, "\n"), &parsed)
	if p.tap.IsSet() {
		parsed.Capture.Kind.Pos = p.tap
	}
	values := map[*sample]action.Value{}
	for i := 0; i < len(in.fresh) && err == nil; i++ {
		values[in.fresh[i]], err = in.readProbe(ctx, &parsed.Effect, in.fresh[i], nil)
	}
	switch {
	case err != nil:
		in.leaveOut(p.source, "the probe for %s did not run: %v", p.Name, err)
	case !p.holds(in.fresh, func(s *sample) action.Value { return values[s] }):
		in.leaveOut(p.source, "the probe for %s read otherwise on fresh subjects. The receiver may need a longer timing.settle", p.Name)
	case p.perMessage && in.missesSecondMessage(ctx, &parsed.Effect, values):
		in.leaveOut(p.source, "%s comes only with a sender's first message. To count it, add an effect with while: [received] that reads by {{phone}}", p.Name)
	default:
		return true
	}
	return false
}

// readProbe reads a probe for a sample, with some of its variables replaced.
func (in *inference) readProbe(ctx context.Context, probe *config.Effect, s *sample, about map[string]string) (action.Value, error) {
	if !probe.Capture.IsSet() {
		return runner.ActionsOf(s.subject).Run(ctx, &probe.Action, about)
	}
	vars := maps.Clone(s.vars)
	maps.Copy(vars, about)
	count, err := in.Target.Count(*probe, vars)
	return action.Value{Text: formatNumber(count)}, err
}

// missesSecondMessage reports whether an effect that a sender's first message earned did not come with the second.
func (in *inference) missesSecondMessage(ctx context.Context, probe *config.Effect, first map[*sample]action.Value) bool {
	return slices.ContainsFunc(in.fresh, func(s *sample) bool {
		if len(s.changes) < 2 || number(first[s]) == 0 {
			return false
		}
		about := in.Provider.IDs(s.told.Subject, 1)
		about["text"] = s.told.Subject.Text(1)
		second, err := in.readProbe(ctx, probe, s, about)
		return err == nil && number(second) == 0
	})
}

func decode(text string, into any) error {
	node, err := yamlfile.ParseOne("discover", []byte(text))
	if err != nil {
		return err
	}
	return node.Decode(into)
}

func (in *inference) leaveOut(about, format string, args ...any) {
	in.LeftOut = append(in.LeftOut, Note{about, fmt.Sprintf(format, args...)})
}

func (in *inference) warn(about, format string, args ...any) {
	in.Warnings = append(in.Warnings, Note{about, fmt.Sprintf(format, args...)})
}

// nameEffects makes the names plain and distinct.
func (in *inference) nameEffects() {
	taken := map[string]bool{}
	for _, p := range in.Effects {
		base := strings.Join(words(p.Name), "_")
		if p.Name = base; !plainName.MatchString(base) {
			base, p.Name = "effect", "effect"
		}
		for n := 2; taken[p.Name]; n++ {
			p.Name = base + "_" + strconv.Itoa(n)
		}
		taken[p.Name] = true
	}
}

// explainTables gives a reason for each table that changed and that no probe reads.
func (in *inference) explainTables() {
	for _, t := range in.tables {
		name := t.String()
		at := slices.IndexFunc(in.linked, func(l *linked) bool { return l.table == t })
		switch {
		case !in.active[t], slices.ContainsFunc(in.probes(), func(p *Probe) bool { return p.source == name }):
		case slices.ContainsFunc(in.LeftOut, func(n Note) bool { return n.About == name }):
		case t.role() != "":
			in.leaveOut(name, "it looks like %s", t.role())
		case at < 0 && in.found.grown[t] <= 0:
			in.leaveOut(name, "its rows came and went, as those of a job table do")
		case at < 0:
			in.leaveOut(name, "it gained %d rows, and no id or foreign key ties them to a subject", in.found.grown[t])
		case bookkeeping(in.linked[at]) != "":
			in.leaveOut(name, "it looks like %s", bookkeeping(in.linked[at]))
		case in.linked[at].sameForAll(in.learning):
			in.leaveOut(name, "setup makes its rows, and none of their columns follows the stories")
		default:
			in.leaveOut(name, "its rows follow no one state, so they cannot be counted as an effect. They are read by: SELECT *%s", in.linked[at].from(""))
		}
	}
	for t, err := range in.unreadable {
		in.leaveOut(t.String(), "it cannot be read: %v", err)
	}
}

// sameForAll reports whether every sample has as many rows as an untouched one.
func (l *linked) sameForAll(samples []*sample) bool {
	return !slices.ContainsFunc(samples, func(s *sample) bool { return len(l.rows[s]) != len(l.rows[samples[0]]) })
}

// single reports whether no sample has more than one row, short of those of extra stories.
func (l *linked) single() bool {
	for s, rows := range l.rows {
		if len(rows) > 1 && !s.extra {
			return false
		}
	}
	return true
}

// cell reads a column of a sample's only row.
func (l *linked) cell(c *column) func(*sample) action.Value {
	return func(s *sample) action.Value {
		if len(l.rows[s]) == 0 {
			return action.Value{Null: true}
		}
		return l.rows[s][0][c.index]
	}
}

// sum adds up a column over a sample's rows.
func (l *linked) sum(c *column) func(*sample) action.Value {
	return func(s *sample) action.Value {
		total := 0.0
		for _, r := range l.rows[s] {
			total += number(r[c.index])
		}
		return action.Value{Text: formatNumber(total)}
	}
}

// number reads what is no number as 0.
func number(v action.Value) float64 {
	n, _ := v.Number()
	return n
}
