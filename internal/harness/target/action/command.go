package action

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/hookvet/hookvet/internal/expand"
	"github.com/hookvet/hookvet/internal/harness/target/config"
	"github.com/hookvet/hookvet/internal/harness/target/internal/process"
)

// waitForTurn keeps commands from crowding the receiver off the machine. Faults
// skip the queue, since they must land in time.
func (c *Client) waitForTurn(ctx context.Context, action *config.Action) (release func(), err error) {
	if section, _, _ := strings.Cut(action.Key, "."); len(action.Run) == 0 || section == "app" || section == "outage" || section == "dependencies" {
		return func() {}, nil
	}
	select {
	case c.processes <- struct{}{}:
		return func() { <-c.processes }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// command runs a program. What it starts in the background lives on, as app.start requires.
func (c *Client) command(ctx context.Context, action *config.Action, vars expand.Vars) (result, error) {
	args, err := action.Run.Expand(vars)
	if err != nil {
		return result{}, err
	}
	stdout, err := newOutput()
	if err != nil {
		return result{}, err
	}
	defer stdout.discard()
	stderr, err := newOutput()
	if err != nil {
		return result{}, err
	}
	defer stderr.discard()

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go stopIfFlooded(ctx, stop, stdout, stderr)
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.config.Dir, stdout.File, stderr.File
	cmd.Env = append(cmd.Environ(), c.options.Env...)
	if strings.HasPrefix(action.Key, "app.prepare") {
		cmd.Env = append(cmd.Env, c.options.AppEnv...)
	}
	err = process.Run(cmd)

	switch {
	case stdout.flooded() || stderr.flooded():
		return result{}, fmt.Errorf("%s: %w", args[0], ErrTooLarge)
	case err != nil:
		if said := cmp.Or(stderr.ending(), stdout.ending()); said != "" {
			err = fmt.Errorf("%w: %s", err, said)
		}
		return result{}, fmt.Errorf("%s: %w", args[0], err)
	}
	text, err := stdout.text()
	return textResult(text), err
}

// output is a file and not a pipe, because a server started in the background
// keeps it: we would wait for a pipe's end, and closing one would kill the server.
type output struct{ *os.File }

func newOutput() (output, error) {
	file, err := os.CreateTemp("", "hookvet-output-")
	return output{file}, err
}

func (o output) discard() {
	_ = o.Close()
	_ = os.Remove(o.Name())
}

func (o output) flooded() bool {
	info, err := o.Stat()
	return err == nil && info.Size() > MaxReplyBytes
}

func (o output) text() ([]byte, error) {
	return io.ReadAll(io.NewSectionReader(o, 0, MaxReplyBytes))
}

// ending returns an excerpt of the last lines, where programs say what went wrong.
func (o output) ending() string {
	const lastLines = 3
	text, _ := o.text() // the exit status alone will do
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	return excerpt(strings.Join(lines[max(0, len(lines)-lastLines):], "\n"))
}

func stopIfFlooded(ctx context.Context, stop func(), stdout, stderr output) {
	ticks := time.NewTicker(20 * time.Millisecond)
	defer ticks.Stop()
	for !stdout.flooded() && !stderr.flooded() {
		select {
		case <-ticks.C:
		case <-ctx.Done():
			return
		}
	}
	stop()
}
