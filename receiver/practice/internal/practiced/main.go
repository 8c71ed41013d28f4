// Command practiced runs the practice receiver without the rest of hookvet, for tests.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/hookvet/hookvet/receiver/practice"
)

func main() {
	if err := practice.Main(context.Background(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
