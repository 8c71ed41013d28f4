// Package baseline reads and writes baseline files. Package reports applies them.
package baseline

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"

	"go.yaml.in/yaml/v4"

	"github.com/hookvet/hookvet/internal/yamlfile"
	"github.com/hookvet/hookvet/reports"
	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/suites/rules"
)

const header = `# A hookvet baseline: what is accepted for now. Anything else fails the run.
# Give an entry a reason if you like, and remove it once its bug is fixed.
`

// Write writes a baseline as the file that [Read] reads.
func Write(w io.Writer, baseline *history.Baseline) error {
	text, err := yaml.Marshal(map[string][]history.Accepted{"accepted": baseline.Accepted})
	if err == nil {
		_, err = io.WriteString(w, header+string(text))
	}
	return err
}

// A typedEntry is an entry of a baseline file, with the places that a message may point at.
type typedEntry struct {
	Provider  string                             `yaml:"provider,required"`
	Flow      string                             `yaml:"flow"`
	Config    string                             `yaml:"config"`
	Rule      yamlfile.At[string]                `yaml:"rule,required"`
	Probe     string                             `yaml:"probe"`
	Verdict   yamlfile.At[string]                `yaml:"verdict,required"`
	Reason    string                             `yaml:"reason"`
	Scenarios yamlfile.List[yamlfile.At[string]] `yaml:"scenarios,required"`
}

// Read reads a baseline file.
func Read(file string) (*history.Baseline, error) {
	data, err := yamlfile.Read(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf(`there is no baseline %s: run without one, and write it with "hookvet baseline DIR"`, file)
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the baseline: %w", err)
	}
	root, err := yamlfile.ParseOne(file, data)
	if err != nil {
		return nil, err
	}
	var typed struct {
		Accepted []typedEntry `yaml:"accepted"`
	}
	if err := root.Decode(&typed); err != nil {
		return nil, err
	}
	var names []string
	for _, rule := range rules.All() {
		names = append(names, rule.Name)
	}
	baseline := &history.Baseline{File: file, Accepted: make([]history.Accepted, len(typed.Accepted))}
	return baseline, yamlfile.Each(typed.Accepted, func(i int, entry typedEntry) (err error) {
		baseline.Accepted[i], err = entry.check(names)
		return err
	})
}

func (t typedEntry) check(ruleNames []string) (history.Accepted, error) {
	rule, badRule := t.Rule.Pos.Choose("rule", t.Rule.Value, ruleNames)
	verdict, badVerdict := t.Verdict.Pos.Choose("verdict", t.Verdict.Value, []string{string(reports.Fail), string(reports.Inconclusive), string(reports.Warn)})
	a := history.Accepted{Provider: t.Provider, Flow: t.Flow, Config: t.Config, Rule: rule, Probe: t.Probe, Verdict: verdict, Reason: t.Reason, Scenarios: []string{}}
	for _, glob := range t.Scenarios {
		if _, err := path.Match(glob.Value, ""); err != nil {
			return a, glob.Pos.Errorf("%q is neither a scenario's name nor a glob", glob.Value)
		}
		a.Scenarios = append(a.Scenarios, glob.Value)
	}
	return a, yamlfile.Join(badRule, badVerdict)
}
