package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/hookvet/hookvet/simulator/providers"
)

// complete gives a flag its shell completion.
func complete(cmd *cobra.Command, flag string, offer cobra.CompletionFunc) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, offer))
}

// completeFrom offers a list that is worked out only when a shell asks for it.
func completeFrom(list func() []string) cobra.CompletionFunc {
	return func(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return list(), cobra.ShellCompDirectiveNoFileComp
	}
}

func completeYAML(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return []cobra.Completion{"yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt
}

func completeFolders(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}

// providerFlags are --provider and --flow.
type providerFlags struct{ provider, flow string }

const defaultProvider = "stripe"

func (f *providerFlags) register(cmd *cobra.Command, names func() []string) {
	cmd.Flags().StringVar(&f.provider, "provider", "", "the provider's `NAME` (default "+defaultProvider+")")
	cmd.Flags().StringVar(&f.flow, "flow", "", "the flow's `NAME` (default the provider's first)")
	complete(cmd, "provider", completeFrom(names))
	complete(cmd, "flow", completeFrom(func() []string { return providers.Flows(cmp.Or(f.provider, defaultProvider)) }))
}
