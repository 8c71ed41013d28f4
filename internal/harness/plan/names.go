package plan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hookvet/hookvet/internal/harness/faults"
	"github.com/hookvet/hookvet/internal/harness/target"
	"github.com/hookvet/hookvet/internal/harness/target/config"
	"github.com/hookvet/hookvet/internal/yamlfile"
	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
)

// CheckNames refuses a team's own scenario that names an action, a process or a
// dependency which none of the configs has. It would otherwise be skipped, and pass unnoticed.
func CheckNames(own []scenarios.Scenario, configs []*config.Config) error {
	var actions, processes, dependencies []string
	for _, cfg := range configs {
		actions = append(actions, cfg.Actions.Names()...)
		processes = append(processes, target.ProcessNames(cfg)...)
		dependencies = append(dependencies, target.DependencyNames(cfg)...)
	}
	var mistakes []error
	told := map[[3]string]bool{}
	for _, s := range own {
		for step := range scenarios.Walk(s.Steps) {
			what, name, known := "", "", []string(nil)
			if do, ok := step.(scenarios.Do); ok {
				what, name, known = "action", do.Action, actions
			} else if fault := faults.Of(step); fault != nil && fault.Traits().Kind == history.Crash {
				what, name, known = "process", fault.Traits().Of, processes
			} else if fault != nil {
				what, name, known = "dependency", fault.Traits().Of, dependencies
			}
			if mistake := [3]string{s.File, what, name}; name != "" && !slices.Contains(known, name) && !told[mistake] {
				told[mistake] = true
				mistakes = append(mistakes, unknown(s.File, what, name, slices.Compact(slices.Sorted(slices.Values(known)))))
			}
		}
	}
	return errors.Join(mistakes...)
}

func unknown(file, what, name string, known []string) error {
	at := yamlfile.Pos{File: file}
	data, _ := yamlfile.Read(file) // It has just been read. Without it the message lacks only its line.
	documents, _ := yamlfile.Parse(file, data)
	for _, document := range slices.Backward(documents) {
		if node := findName(document.Get("steps"), name); node != nil {
			at = node.Pos
		}
	}
	if len(known) > 0 {
		return at.Unknown(what, name, known)
	}
	hint := "define it under actions in the config"
	if meant := yamlfile.Suggest(name, scenarios.KnownActions()); meant != "" && meant != name {
		hint = fmt.Sprintf("did you mean %q? The config must define it under actions", meant)
	}
	return &yamlfile.Error{Pos: at, Err: fmt.Errorf("unknown %s %q", what, name), Hint: hint}
}

// namingKeys are those whose value names an action, a process or a dependency.
var namingKeys = []string{"do", "action", "crash", "of", "service", "process"}

// findName returns the first value of such a key, at any depth, that is the name.
func findName(node *yamlfile.Node, name string) *yamlfile.Node {
	if node == nil {
		return nil
	}
	children := slices.Clone(node.Items)
	for _, entry := range node.Entries {
		if slices.Contains(namingKeys, yamlfile.Fold(entry.Key)) && entry.Value.Kind == yamlfile.Scalar && entry.Value.Text == name {
			return entry.Value
		}
		children = append(children, entry.Value)
	}
	for _, child := range children {
		if found := findName(child, name); found != nil {
			return found
		}
	}
	return nil
}

// ForEach plans a selection on every config of a run. A team's own scenario that
// is about none of their subjects goes to the first, whose report then says that it could not be played.
func ForEach(configs []*config.Config, selection Selection) ([]*Plan, error) {
	if err := CheckNames(selection.Scenarios, configs); err != nil {
		return nil, err
	}
	plans := make([]*Plan, len(configs))
	for i, cfg := range configs {
		var err error
		if plans[i], err = New(cfg, selection); err != nil {
			return nil, err
		}
	}
	for _, s := range selection.Scenarios {
		taken := slices.ContainsFunc(plans, func(p *Plan) bool { return p.Traits.Subject == s.Subject })
		if !taken && selection.Matches(s.Name, s.Tags) && selection.Shard.Index <= 1 {
			plans[0].Selected, plans[0].known = append(plans[0].Selected, s), append(plans[0].known, s)
		}
	}
	return plans, nil
}
