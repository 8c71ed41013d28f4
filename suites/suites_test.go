package suites_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/onsi/ginkgo/v2/types"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"github.com/hookvet/hookvet/internal/needs"
	"github.com/hookvet/hookvet/receiver/practice"
	"github.com/hookvet/hookvet/reports"
)

// A team is a folder of configs, and the last run of its suite.
type team struct {
	*WithT
	t           *testing.T
	dir, binary string
	output      *gbytes.Buffer
}

func newTeam(t *testing.T) *team {
	t.Parallel()
	binary, err := os.Executable()
	team := &team{WithT: NewWithT(t), t: t, dir: t.TempDir(), binary: binary, output: gbytes.NewBuffer()}
	team.Expect(err).NotTo(HaveOccurred())
	team.write("scenarios.yml", "{name: takes-an-age, tags: [team-slow], steps: [pay, deliver: pay, wait: {real: 5m}]}")
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the suite printed:\n%s", team.output.Contents())
		}
	})
	return team
}

func (m *team) write(name, text string) {
	m.Expect(os.WriteFile(filepath.Join(m.dir, name), []byte(text), 0o600)).To(Succeed())
}

// practises writes a config of the practice receiver, with a flaw if one is named.
func (m *team) practises(provider, flaw, more string) {
	config, err := practice.HookvetConfig(flaw, provider, "", []string{m.binary, "practice"})
	m.Expect(err).NotTo(HaveOccurred())
	m.write(provider+".yaml", string(config)+"\n"+more)
}

func (m *team) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Env = append(os.Environ(), childDir+"="+m.dir, "HOOKVET_OUT=", "HOOKVET_SEED=")
	command.Stdout, command.Stderr = m.output, m.output
	return command
}

func (m *team) suite(filter string, args ...string) *exec.Cmd {
	return m.command(m.binary, append(args, "-test.run=TestChildSuite", "-ginkgo.no-color", "-ginkgo.silence-skips",
		"-ginkgo.label-filter="+filter, "-ginkgo.json-report="+filepath.Join(m.dir, "ginkgo.json"))...)
}

func (m *team) printed() string {
	return strings.Join(strings.Fields(string(m.output.Contents())), " ")
}

func (m *team) read(name string, into any) {
	data, err := os.ReadFile(filepath.Join(m.dir, name))
	m.Expect(err).NotTo(HaveOccurred())
	m.Expect(json.Unmarshal(data, into)).To(Succeed())
}

func (m *team) report() (report reports.Report) {
	m.read("out/report.json", &report)
	return report
}

// played lists the scenarios in the report, controls aside.
func (m *team) played() (names []string) {
	for _, entry := range m.report().Results {
		if !strings.HasPrefix(entry.Scenario, "control-") {
			names = append(names, entry.Scenario)
		}
	}
	return slices.Compact(names)
}

// specs lists the specs that ended in a state. Those that the filter left out are not among them.
func (m *team) specs(state types.SpecState) types.SpecReports {
	var suites []types.Report
	m.read("ginkgo.json", &suites)
	return slices.DeleteFunc(suites[0].SpecReports.WithLeafNodeType(types.NodeTypeIt).WithState(state), func(spec types.SpecReport) bool {
		return state == types.SpecStateSkipped && spec.Failure.Message == ""
	})
}

func (m *team) expectReceiverGone() {
	text, err := os.ReadFile(filepath.Join(m.dir, "receiver.pid"))
	m.Expect(err).NotTo(HaveOccurred())
	pid, err := strconv.Atoi(string(text))
	m.Expect(err).NotTo(HaveOccurred())
	if process, err := os.FindProcess(pid); err == nil {
		m.Expect(process.Signal(syscall.Signal(0))).NotTo(Succeed(), "the receiver still runs")
	}
}

func saying(text string) OmegaMatcher { return HaveField("Failure.Message", ContainSubstring(text)) }

func TestOnlyTheSelectionIsPlayed(t *testing.T) {
	m := newTeam(t)
	m.practises("stripe", "", "require: [durability]") // A narrowed run is not held to it.
	m.practises("whatsapp", "", "")
	m.Expect(m.suite("(duplicate-in-turn && once exactly) || payments-in-one-batch", "-ginkgo.seed=7").Run()).To(Succeed())

	m.Expect(m.specs(types.SpecStatePassed)).To(ConsistOf(
		HaveField("FullText()", HaveSuffix("once, exactly duplicate-in-turn upholds no-duplicate-effect")),
		HaveField("Labels()", ContainElements("stripe", "payment_intent", "duplicate", "idempotency", "no-lost-effect")),
	))
	m.Expect(m.specs(types.SpecStateSkipped)).To(ConsistOf(saying("one event in a request")))
	m.Expect(m.played()).To(ConsistOf("duplicate-in-turn", "payments-in-one-batch"))
	m.Expect(m.report()).To(And(HaveField("Seed", uint64(7)), HaveField("Runs", HaveLen(1))))
	for _, file := range []string{"history.jsonl", "report.html", "junit.xml", "summary.md"} {
		m.Expect(filepath.Join(m.dir, "out", file)).To(BeARegularFile())
	}
	m.expectReceiverGone()
}

func TestFailuresShowEvidenceAndKnownOnesAreSkips(t *testing.T) {
	m := newTeam(t)
	m.practises("stripe", "no-dedupe", "known_failures: [{scenario: replay-after-processing, rule: no-duplicate-effect, reason: being fixed}]")
	suite := m.suite("(duplicate-in-turn || replay-after-processing) && no-duplicate-effect")
	suite.Env = append(suite.Env, "HOOKVET_SEED=42")
	m.Expect(suite.Run()).NotTo(Succeed())

	m.Expect(m.specs(types.SpecStateFailed)).To(ConsistOf(And(
		saying("Expected duplicate-in-turn to uphold no-duplicate-effect"),
		saying("payment_intent.succeeded"),
		saying("--only duplicate-in-turn --seed 42"),
	)))
	m.Expect(m.specs(types.SpecStateSkipped)).To(ConsistOf(saying("known failure: being fixed")))
}

func TestAStaleKnownFailureFailsTheSuite(t *testing.T) {
	m := newTeam(t)
	m.practises("stripe", "", "known_failures: [{scenario: duplicate-in-turn, rule: no-duplicate-effect, reason: being fixed}]")
	m.Expect(m.suite("duplicate-in-turn").Run()).NotTo(Succeed())
	m.Expect(m.specs(types.SpecStateFailed)).To(BeEmpty())
	m.Expect(m.printed()).To(ContainSubstring("which no longer fails"))
}

func TestAReceiverThatIsDownFailsTheSuite(t *testing.T) {
	m := newTeam(t)
	m.write("down.yaml", "{provider: stripe, url: 'http://127.0.0.1:{{port}}/', app: {run: [go, no-such-command]}}")
	m.Expect(m.suite("duplicate-in-turn").Run()).NotTo(Succeed())
	m.Expect(m.specs(types.SpecStatePassed)).To(BeEmpty())
	m.Expect(m.printed()).To(ContainSubstring("no-such-command"))
	m.Expect(m.report().Verdict).To(Equal(reports.Inconclusive))
}

func TestAnEmptySelectionFails(t *testing.T) {
	m := newTeam(t)
	m.practises("stripe", "", "")
	m.Expect(m.suite("no-such-label").Run()).NotTo(Succeed())
	m.Expect(m.printed()).To(ContainSubstring("no specs ran"))
	m.Expect(filepath.Join(m.dir, "receiver.pid")).NotTo(BeAnExistingFile())
}

func TestASelectionOfSkipsFails(t *testing.T) {
	m := newTeam(t)
	m.practises("stripe", "", "")
	m.Expect(m.suite("payments-in-one-batch").Run()).NotTo(Succeed())
	m.Expect(m.printed()).To(ContainSubstring("every selected spec was skipped"))
}

func TestAWrongConfigNamesItsLine(t *testing.T) {
	m := newTeam(t)
	m.write("wrong.yaml", "provider: stripe\nurll: http://127.0.0.1/")
	m.Expect(m.suite("").Run()).NotTo(Succeed())
	m.Expect(m.printed()).To(ContainSubstring("wrong.yaml:2"))
}

func TestOwnSpecsShareOneEngineInParallel(t *testing.T) {
	m := newTeam(t)
	m.practises("stripe", "", "")
	m.Expect(m.command("go", "tool", "ginkgo", "--procs=3", "--no-color", "--label-filter=own || duplicate-in-turn",
		"--output-dir="+m.dir, "--json-report=ginkgo.json", m.binary, "--", "-test.run=TestChildSuite").Run()).To(Succeed())

	m.Expect(m.played()).To(ConsistOf("duplicate-in-turn", "duplicate-in-turn-2", "paid-twice", "paid-twice-2", "paid-twice-3"))
	m.Expect(m.report().Runs).To(HaveLen(1))
	m.Expect(m.specs(types.SpecStateSkipped)).To(ConsistOf(saying("one event in a request")))
	m.expectReceiverGone()
}

func TestOwnSpecsFailWithTheCause(t *testing.T) {
	m := newTeam(t)
	m.practises("stripe", "no-dedupe", "")
	m.Expect(m.suite("own || mistaken", "-ginkgo.skip=text [12]|a value").Run()).NotTo(Succeed())

	saved := filepath.Join(m.dir, "out", "played", "payment", "paid-twice.yaml")
	m.Expect(m.specs(types.SpecStateFailed)).To(ConsistOf(
		And(saying("Expected paid-twice to conform"), saying(saved)),
		saying(`"deliver"`),
		saying("subject is inbound"),
	))
	m.Expect(saved).To(BeARegularFile())
}

func TestAnInterruptStopsTheReceiverAndWritesTheReport(t *testing.T) {
	if runtime.GOOS == "windows" {
		needs.Missing(t, "a system on which one process can interrupt another")
	}
	m := newTeam(t)
	m.practises("stripe", "", "")
	suite := m.suite("team-slow", "-ginkgo.v")
	m.Expect(suite.Start()).To(Succeed())
	t.Cleanup(func() { _ = suite.Process.Kill() })
	m.Eventually(m.output, 2*time.Minute).Should(gbytes.Say("Scenarios"))
	m.Expect(suite.Process.Signal(os.Interrupt)).To(Succeed())
	m.Expect(suite.Wait()).NotTo(Succeed())

	m.Expect(m.report().Problems).To(ConsistOf(HaveField("Message", ContainSubstring("interrupted"))))
	m.expectReceiverGone()
}
