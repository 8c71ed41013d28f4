package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hookvet/hookvet/cmd/hookvet/internal/sheet"
	"github.com/hookvet/hookvet/receiver/practice"
	"github.com/hookvet/hookvet/reports"
	"github.com/hookvet/hookvet/scenarios"
	"github.com/hookvet/hookvet/suites/rules"
)

func explainCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "explain [RULE|SCENARIO]",
		Short: "Say what a rule demands, and how to fix a receiver that breaks it",
		Long: `Explains a rule, or prints a scenario of the catalog as a file to copy.
Without a name it lists the rules.`,
		Example: `  hookvet explain no-duplicate-effect
  hookvet explain capture-overtakes-authorization`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeFrom(explainable),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				listRules(sheet.New(cmd.OutOrStdout()))
				return nil
			}
			name, err := sheet.Choose("rule or scenario", args[0], explainable())
			if err != nil {
				return fmt.Errorf("%w\nSee \"hookvet explain\" for the rules, and \"hookvet list\" for the scenarios", err)
			}
			if i := slices.IndexFunc(rules.All(), func(rule reports.Rule) bool { return rule.Name == name }); i >= 0 {
				explainRule(sheet.New(cmd.OutOrStdout()), rules.All()[i])
				return nil
			}
			catalog := scenarios.Catalog()
			named := catalog[slices.IndexFunc(catalog, func(s scenarios.Scenario) bool { return s.Name == name })]
			_, err = cmd.OutOrStdout().Write(scenarios.Marshal(named))
			return err
		},
	}
}

func explainable() []string {
	var names []string
	for _, rule := range rules.All() {
		names = append(names, rule.Name)
	}
	return append(names, namesOf(scenarios.Catalog())...)
}

func listRules(page *sheet.Sheet) {
	var profiles []string
	rows := map[string][]sheet.Row{}
	for _, rule := range rules.All() {
		if rows[rule.Profile] == nil {
			profiles = append(profiles, rule.Profile)
		}
		rows[rule.Profile] = append(rows[rule.Profile], sheet.Row{Label: rule.Name, Text: rule.Holds})
	}
	for _, profile := range profiles {
		page.Section(profile, rows[profile]...)
	}
}

func explainRule(page *sheet.Sheet, rule reports.Rule) {
	rows := []sheet.Row{{Label: "Holds when", Text: rule.Holds}, {Label: "Fix", Text: rule.Fix}}
	var flaws []string
	for _, entry := range practice.Entries() {
		if entry.Rule == rule.Name && entry.Verdict == string(reports.Fail) {
			flaws = append(flaws, entry.Name)
		}
	}
	if len(flaws) > 0 {
		rows = append(rows,
			sheet.Row{Label: "Broken by", Text: strings.Join(flaws, ", ")},
			sheet.Row{Label: "See it fail", Text: commandLine("demo", "--flaw", flaws[0])})
	}
	page.Section(rule.Name+", in the profile "+rule.Profile, rows...)
}
