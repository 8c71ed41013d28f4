package main

import (
	"os"
	"syscall"
)

// peakMemory is the most megabytes that a process had resident.
func peakMemory(state *os.ProcessState) (float64, error) {
	return float64(state.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6, nil
}
