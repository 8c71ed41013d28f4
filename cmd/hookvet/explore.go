package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/hookvet/hookvet/reports"
	"github.com/hookvet/hookvet/suites/explorer"
	"github.com/hookvet/hookvet/suites/runner"
	"github.com/hookvet/hookvet/suites/target/config"
)

func exploreCommand() *cobra.Command {
	var f exploreFlags
	cmd := &cobra.Command{
		Use:   "explore",
		Short: "Search for failures that no scenario covers",
		Long: `Generates legal stories with every kind of fault, and plays them against your receiver.
Each distinct failure is shrunk to a short scenario in found/ under --out, which "hookvet run" replays.

Ctrl-C stops early, and keeps what was found. To try it without a config, give --demo or --flaw.`,
		Example: `  hookvet explore --flaw stale-snapshot-overwrites --for 10s
  hookvet explore --for 5m
  hookvet run hookvet-report/found`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return f.explore(cmd) },
	}
	f.configs.register(cmd)
	flags := cmd.Flags()
	flags.DurationVar(&f.search, "for", 30*time.Second, "begin new stories for this `DURATION`, on each config")
	flags.DurationVar(&f.shrink, "shrink", 2*time.Minute, "then shrink what was found for at most this `DURATION`")
	complete(cmd, "for", cobra.NoFileCompletions)
	complete(cmd, "shrink", cobra.NoFileCompletions)
	f.playFlags.register(cmd)
	flags.BoolVar(&f.practice, "demo", false, "explore the practice receiver; --flaw, --reference, --provider and --flow imply it")
	f.demo.register(cmd)
	return cmd
}

type exploreFlags struct {
	playFlags
	configs        configFlag
	demo           demoFlags
	practice       bool
	search, shrink time.Duration
}

func (f *exploreFlags) explore(cmd *cobra.Command) error {
	if f.search <= 0 || f.shrink < 0 {
		return errors.New("--for must be more than zero, and --shrink not less, such as --for 30s --shrink 1m")
	}
	configs, again, err := f.load()
	if err != nil {
		return err
	}
	plans := make([]*runner.Plan, len(configs))
	for i, cfg := range configs {
		if plans[i], err = explorer.NewPlan(cfg); err != nil {
			return err
		}
	}
	if err := explorer.CheckOut(f.out); err != nil {
		return err
	}
	var unwritten error
	err = f.play(cmd, plans, again, func(ctx context.Context, engine *runner.Engine, progress *reports.Progress) {
		progress.Close() // The controls' bar makes way.
		unwritten = errors.Join(unwritten, explorer.Explore(ctx, engine, explorer.Options{
			Seed: uint64(f.seed), For: f.search, Shrink: f.shrink, Out: f.out, Progress: progress,
		}))
	})
	if exit, ok := errors.AsType[*exitError](err); ok {
		return exitWith(exit.status, errors.Join(exit.cause, unwritten))
	} else if err != nil {
		return err
	}
	return exitWith(0, unwritten)
}

// load returns the configs, and the command that replays a find on them.
func (f *exploreFlags) load() (configs []*config.Config, again []string, err error) {
	switch chosen := f.demo.words(); {
	case !f.practice && len(chosen) == 0:
		configs, err = f.configs.load(config.Load)
		return configs, slices.Concat([]string{"run"}, f.configs.words()), err
	case len(f.configs.given) > 0:
		return nil, nil, fmt.Errorf("-c names your receiver, and %s one of hookvet's own: give only one of them", append(chosen, "--demo")[0])
	}
	cfg, err := f.demo.load()
	return []*config.Config{cfg}, slices.Concat([]string{"demo"}, f.demo.words()), err
}
