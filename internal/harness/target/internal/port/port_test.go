package port_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hookvet/hookvet/internal/harness/target/internal/port"
)

const asOtherRun = "HOOKVET_TEST_OTHER_RUN"

// take gets so many ports that two runs which chose by chance would share some.
func take(g Gomega) (ports []string) {
	for range 400 {
		free, err := port.Free()
		g.Expect(err).NotTo(HaveOccurred())
		ports = append(ports, strconv.Itoa(free))
	}
	return ports
}

func TestNoPortIsGivenTwiceOnOneMachine(t *testing.T) {
	g := NewWithT(t)
	ours := take(g)
	if os.Getenv(asOtherRun) != "" {
		fmt.Println(strings.Join(ours, " "))
		return
	}
	runtime.GC()
	other := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	other.Env = append(os.Environ(), asOtherRun+"=1")
	output, err := other.Output()
	g.Expect(err).NotTo(HaveOccurred())
	theirs, _, _ := strings.Cut(string(output), "\n")
	all := slices.Concat(ours, strings.Fields(theirs))
	slices.Sort(all)
	g.Expect(len(slices.Compact(all))).To(Equal(2 * len(ours)))
}

func TestAServerCanUseItsPortForTCPAndUDP(t *testing.T) {
	g := NewWithT(t)
	free, err := port.Free()
	g.Expect(err).NotTo(HaveOccurred())
	stream, err := net.Listen("tcp", port.Loopback(free))
	g.Expect(err).NotTo(HaveOccurred())
	defer stream.Close()
	packets, err := net.ListenPacket("udp", port.Loopback(free))
	g.Expect(err).NotTo(HaveOccurred())
	defer packets.Close()
}
