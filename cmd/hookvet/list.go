package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hookvet/hookvet/cmd/hookvet/internal/sheet"
	"github.com/hookvet/hookvet/scenarios"
	"github.com/hookvet/hookvet/suites/rules"
)

func listCommand() *cobra.Command {
	var flags selectionFlags
	var subject string
	var subjects []string
	for _, s := range scenarios.Subjects() {
		subjects = append(subjects, string(s))
	}
	cmd := &cobra.Command{
		Use:   "list [SCENARIO_PATH]...",
		Short: "List the catalog",
		Long: `Lists the catalog, or the scenarios in the paths: each one's name, the rule it aims at, and its tags.
"hookvet explain NAME" prints one, and "hookvet run --dry-run" says which your config would skip.`,
		Example: `  hookvet list --subject payment
  hookvet list --tag duplicate`,
		ValidArgsFunction: completeYAML,
		RunE: func(cmd *cobra.Command, paths []string) error {
			selection, err := flags.selection(paths)
			if err == nil && subject != "" {
				subject, err = sheet.Choose("subject", subject, subjects)
			}
			if err != nil {
				return err
			}
			listed := selection.Scenarios
			if len(paths) == 0 || selection.Catalog {
				listed = slices.Concat(listed, scenarios.Catalog())
			}
			listed = slices.DeleteFunc(slices.Clone(listed), func(s scenarios.Scenario) bool {
				return subject != "" && string(s.Subject) != subject || !selection.Matches(s.Name, s.Tags)
			})
			if len(listed) == 0 {
				return nothingSelected(selection, "nothing to list")
			}
			printScenarios(cmd, listed)
			return nil
		},
	}
	flags.registerFilters(cmd)
	cmd.Flags().StringVar(&subject, "subject", "", "only the scenarios about this `KIND`: "+strings.Join(subjects, ", "))
	complete(cmd, "subject", cobra.FixedCompletions(subjects, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func printScenarios(cmd *cobra.Command, listed []scenarios.Scenario) {
	page := sheet.New(cmd.OutOrStdout())
	for _, subject := range scenarios.Subjects() {
		var rows []sheet.Row
		for _, s := range listed {
			if s.Subject == subject {
				rows = append(rows, sheet.Row{Label: s.Name, Text: fmt.Sprintf("%-20s %s", rules.For(s)[0], strings.Join(s.Tags, ", "))})
			}
		}
		page.Section(fmt.Sprintf("%s: %s", subject, sheet.Count(len(rows), "scenario")), rows...)
	}
}
