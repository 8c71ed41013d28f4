//go:build unix

package process

import (
	"fmt"
	"os/exec"
	"syscall"
)

// A family is a command and its descendants: a process group, which dies with hookvet.
type family struct {
	group  int
	forget func()
}

func startFamily(cmd *exec.Cmd) (*family, error) {
	guard, err := theGuard()
	if err != nil {
		return nil, fmt.Errorf("guard its process group: %w", err)
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &family{group: cmd.Process.Pid, forget: guard.watch(cmd.Process.Pid)}, nil
}

// Run runs a command that was made with a context. If that context or hookvet ends first, the command
// is killed with its descendants. If it ends by itself, what it started in the background lives on.
func Run(cmd *exec.Cmd) error {
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	f, err := startFamily(cmd)
	if err != nil {
		return err
	}
	defer f.forget()
	return cmd.Wait()
}

// A signal fails only when the group is already gone.
func (f *family) Terminate() { _ = syscall.Kill(-f.group, syscall.SIGTERM) }
func (f *family) Kill()      { _ = syscall.Kill(-f.group, syscall.SIGKILL) }

// release kills whatever the command left behind.
func (f *family) release() {
	f.Kill()
	f.forget()
}
