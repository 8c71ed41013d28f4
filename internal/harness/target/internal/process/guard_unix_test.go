//go:build unix

package process

import (
	"io"
	"os"
	"os/exec"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
)

func pipe(t *testing.T) (reader, writer *os.File) {
	t.Helper()
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = reader.Close(), writer.Close() })
	return reader, writer
}

// beHookvet runs a command that leaves a server behind, and then one that waits for its child.
// The server answers the end of its input on descriptor 3, and the child writes to descriptor 4.
func beHookvet(t *testing.T) {
	t.Helper()
	// The guard must not inherit these, or they would stay open for as long as it runs.
	syscall.CloseOnExec(3)
	syscall.CloseOnExec(4)
	pipes := []*os.File{os.NewFile(3, "server"), os.NewFile(4, "child")}
	for _, script := range []string{
		`exec 4>&- 5<&0; (read -r line <&5; echo alive >&3) &`,
		`exec 3>&-; (sleep 1; printf . >&4; sleep 60; echo alive >&4) & wait`,
	} {
		cmd := exec.CommandContext(t.Context(), "sh", "-c", script)
		cmd.Stdin, cmd.ExtraFiles = os.Stdin, pipes
		if err := Run(cmd); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAKilledHookvetEndsOnlyTheCommandsUnderWay(t *testing.T) {
	if os.Getenv("AS_HOOKVET") != "" {
		beHookvet(t)
		return
	}
	g := NewWithT(t)
	input, toServer := pipe(t)
	fromServer, serverEnd := pipe(t)
	fromChild, childEnd := pipe(t)
	hookvet := exec.Command(os.Args[0], "-test.run="+t.Name())
	hookvet.Env, hookvet.Stdin, hookvet.ExtraFiles = append(os.Environ(), "AS_HOOKVET=1"), input, []*os.File{serverEnd, childEnd}
	g.Expect(hookvet.Start()).To(Succeed())
	_, _ = serverEnd.Close(), childEnd.Close()
	g.Expect(fromChild.Read(make([]byte, 1))).To(Equal(1))

	g.Expect(hookvet.Process.Kill()).To(Succeed())
	g.Expect(hookvet.Wait()).To(HaveOccurred())
	g.Expect(io.ReadAll(fromChild)).To(BeEmpty())
	g.Expect(toServer.Close()).To(Succeed())
	g.Expect(io.ReadAll(fromServer)).To(BeEquivalentTo("alive\n"))
}
