//go:build unix

package process

import (
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// guardScript kills the process groups on its last line of input when that input closes, which
// happens however hookvet ends. Linux's parent-death signal would reach only a command itself,
// and leave the server that "npm start" or "go run" launched.
const guardScript = `while read -r line; do groups=$line; done; kill -s KILL -- $groups`

// A guard ends the process groups that hookvet had no chance to end.
type guard struct {
	mu     sync.Mutex
	input  io.Writer
	groups []string
}

// theGuard serves every command, since a guard for each would double what a probe has to start.
var theGuard = sync.OnceValues(func() (*guard, error) {
	cmd := exec.Command("/bin/sh", "-c", guardScript)
	// A group of its own keeps it from the signals that a terminal or a CI job sends to hookvet's.
	cmd.Dir, cmd.SysProcAttr = "/", &syscall.SysProcAttr{Setpgid: true}
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	return &guard{input: input}, cmd.Start()
})

// watch has a process group die with hookvet, until forget is called.
func (g *guard) watch(group int) (forget func()) {
	name := strconv.Itoa(-group)
	g.change(func() { g.groups = append(g.groups, name) })
	return func() {
		g.change(func() { g.groups = slices.DeleteFunc(g.groups, func(other string) bool { return other == name }) })
	}
}

func (g *guard) change(edit func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	edit()
	_, _ = fmt.Fprintln(g.input, strings.Join(g.groups, " ")) // commands still work if somebody has killed the guard
}
