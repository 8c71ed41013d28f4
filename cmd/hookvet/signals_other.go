//go:build !unix

package main

// readInBackground has nothing to do where there is no job control.
func readInBackground() {}
