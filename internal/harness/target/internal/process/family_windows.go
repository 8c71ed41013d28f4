package process

import (
	"os/exec"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A family is a command and its descendants: a job, which Windows kills when
// hookvet's handle to it closes.
type family struct{ job windows.Handle }

func startFamily(cmd *exec.Cmd) (*family, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	f := &family{job}
	if err := f.start(cmd); err != nil {
		f.release()
		return nil, err
	}
	return f, nil
}

func (f *family) start(cmd *exec.Cmd) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err := windows.SetInformationJobObject(f.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	if gone := cmd.Process.WithHandle(func(handle uintptr) {
		err = windows.AssignProcessToJobObject(f.job, windows.Handle(handle))
	}); gone != nil {
		return gone
	}
	if err != nil {
		_ = cmd.Process.Kill()
	}
	return err
}

// Run runs a command outside any job, so that what it starts in the background lives on.
func Run(cmd *exec.Cmd) error { return cmd.Run() }

// Terminate kills, because Windows cannot ask a console program to stop.
func (f *family) Terminate() { f.Kill() }
func (f *family) Kill()      { _ = windows.TerminateJobObject(f.job, 1) }
func (f *family) release()   { _ = windows.CloseHandle(f.job) }
