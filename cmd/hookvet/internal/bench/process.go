package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hookvet/hookvet/reports"
)

// An outcome is how a program ended.
type outcome struct {
	command        *exec.Cmd
	output, errors bytes.Buffer
	// wall is in seconds.
	wall float64
	err  error
}

func execute(ctx context.Context, argv ...string) *outcome { return executeWith(ctx, nil, argv...) }

// executeWith runs a program with further environment variables.
func executeWith(ctx context.Context, env []string, argv ...string) *outcome {
	o := &outcome{command: exec.CommandContext(ctx, argv[0], argv[1:]...)}
	o.command.Env, o.command.Stdout, o.command.Stderr = append(os.Environ(), env...), &o.output, &o.errors
	// An interrupt lets hookvet remove its containers.
	o.command.Cancel, o.command.WaitDelay = func() error { return o.command.Process.Signal(os.Interrupt) }, time.Minute
	began := time.Now()
	o.err = o.command.Run()
	o.wall = time.Since(began).Seconds()
	return o
}

var errSucceeded = errors.New("exit status 0")

// wantExit returns the wall time, or an error unless the program ended with one of the statuses.
func (o *outcome) wantExit(statuses ...int) (float64, error) {
	if o.command.ProcessState != nil && slices.Contains(statuses, o.command.ProcessState.ExitCode()) {
		return o.wall, nil
	}
	const lastBytes = 1500
	said := o.errors.String() + o.output.String()
	return 0, fmt.Errorf("%s: %w, want exit status %d\n%s", o.command, cmp.Or(o.err, errSucceeded), statuses, said[max(len(said)-lastBytes, 0):])
}

// processor is the seconds of processor time that the program took.
func (o *outcome) processor() float64 {
	return (o.command.ProcessState.UserTime() + o.command.ProcessState.SystemTime()).Seconds()
}

// number finds a figure in the program's output, as the pattern's group.
func (o *outcome) number(pattern string) (float64, error) {
	if _, err := o.wantExit(0); err != nil {
		return 0, err
	}
	found := regexp.MustCompile(pattern).FindSubmatch(o.output.Bytes())
	if found == nil {
		return 0, fmt.Errorf("%s printed no %s:\n%s", o.command, pattern, &o.output)
	}
	return strconv.ParseFloat(string(found[1]), 64)
}

// out is the folder that every measured run writes its report to.
func (b *bench) out() string { return b.path("out") }

// play runs one of hookvet's commands that write a report.
func (b *bench) play(ctx context.Context, args ...string) *outcome {
	return execute(ctx, slices.Concat([]string{b.hookvet}, args, []string{"--out", b.out()})...)
}

// report reads the latest run's report.
func (b *bench) report() (*reports.Report, error) {
	data, err := os.ReadFile(filepath.Join(b.out(), "report.json"))
	if err != nil {
		return nil, err
	}
	report := new(reports.Report)
	return report, json.Unmarshal(data, report)
}

// A server is one of the handlers, in a process of its own as a receiver would be.
type server struct {
	url  string
	stop func()
}

func startServer(ctx context.Context, handler string, args ...string) (server, error) {
	self, err := os.Executable()
	if err != nil {
		return server{}, err
	}
	command := exec.CommandContext(ctx, self, append([]string{"-serve", handler}, args...)...)
	command.Stderr = os.Stderr
	input, errIn := command.StdinPipe()
	output, errOut := command.StdoutPipe()
	if err := errors.Join(errIn, errOut, command.Start()); err != nil {
		return server{}, err
	}
	s := server{stop: func() { _ = errors.Join(input.Close(), command.Wait()) }}
	line, err := bufio.NewReader(output).ReadString('\n')
	if s.url = strings.TrimSpace(line); err != nil {
		s.stop()
		return server{}, fmt.Errorf("the %s handler did not start", handler)
	}
	return s, nil
}

// config writes a config for the server, with further lines in which $URL is its address.
func (b *bench) config(s server, provider string, lines ...string) string {
	text := strings.Join(append([]string{"provider: " + provider, "url: $URL/hook", "secret: " + secret}, lines...), "\n")
	return b.write("hookvet.yaml", strings.ReplaceAll(text, "$URL", s.url))
}
