//go:build unix

package main

import (
	"os/signal"
	"syscall"
)

// readInBackground keeps a shell from suspending a background job that reads the terminal. The read fails instead.
func readInBackground() { signal.Ignore(syscall.SIGTTIN) }
