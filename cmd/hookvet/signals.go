package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

// interruptible returns a context that the first Ctrl-C, SIGTERM or hangup
// cancels, so that the command can clean up. A third one ends the program.
func interruptible(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	// A closed pipe must not end the program before it has stopped what it started.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	ctx, cancel := context.WithCancel(cmd.Context())
	signals := make(chan os.Signal, 3)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		<-signals
		cancel()
		<-signals
		fmt.Fprintln(cmd.ErrOrStderr(), "\nhookvet: still cleaning up; once more stops at once, and may leave containers running")
		<-signals
		os.Exit(exitUndecided)
	}()
	return ctx, cancel
}
