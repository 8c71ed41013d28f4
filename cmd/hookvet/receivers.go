package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/hookvet/hookvet/receiver"
	"github.com/hookvet/hookvet/receiver/practice"
)

func receiverCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "receiver",
		Short: "Run the reference receiver as a service",
		Long: `Runs the reference receiver, on Postgres and RabbitMQ, until it is interrupted.
Its settings are RECEIVER_* environment variables: see docs/reference-receiver.md.`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := receiver.SettingsFromEnv(os.Environ())
			if err != nil {
				return err
			}
			ctx, stop := interruptible(cmd)
			defer stop()
			return failed(receiver.Run(ctx, settings))
		},
	}
}

// practiceCommand is how demo starts the practice receiver, as a process that can be killed.
func practiceCommand() *cobra.Command {
	return &cobra.Command{
		Use:                "practice",
		Hidden:             true,
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := interruptible(cmd)
			defer stop()
			return failed(practice.Main(ctx, args))
		},
	}
}

// failed gives the error of a service, if any, its exit status.
func failed(err error) error {
	if err == nil {
		return nil
	}
	return &exitError{exitFailed, err}
}
