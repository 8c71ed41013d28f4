package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hookvet/hookvet/reports"
	"github.com/hookvet/hookvet/reports/history"
)

// failuresIn returns the rules that a saved run's scenario breaks, and the subject that shows the first.
func failuresIn(t *testing.T, dir, scenario string) (broken []string, subject *history.Subject) {
	t.Helper()
	runs, err := judgeSaved(dir)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for _, r := range runs[0].Results {
		if r.Scenario == scenario && r.Verdict == reports.Fail {
			if broken = append(broken, r.Rule); subject == nil {
				subject = runs[0].History.Subject(r.Subject)
			}
		}
	}
	slices.Sort(broken)
	return broken, subject
}

func TestAScenarioImportedFromAFailingRunFailsTheSameWay(t *testing.T) {
	for flaw, story := range map[string]string{
		"stale-snapshot-overwrites": "steps: [pay, refund, deliver: refund, settle, deliver: pay]",
		"first-of-batch-only":       "subject: inbound\nsteps: [message: {as: a}, message: {as: b}, deliver: {events: [a, b], batch: true}]",
	} {
		t.Run(flaw, func(t *testing.T) {
			t.Parallel()
			g, dir := NewWithT(t), t.TempDir()
			hookvet := func(status int, stdin string, args ...string) string {
				cmd := exec.CommandContext(t.Context(), "hookvet", args...)
				cmd.Dir, cmd.Stdin = dir, strings.NewReader(stdin)
				out, _ := cmd.Output()
				g.Expect(cmd.ProcessState.ExitCode()).To(Equal(status), "hookvet %s\n%s", args, out)
				return string(out)
			}
			play := func(name, scenario string) ([]string, *history.Subject) {
				g.Expect(os.WriteFile(filepath.Join(dir, name+".yaml"), []byte(scenario), 0o600)).To(Succeed())
				hookvet(exitFailed, "", "demo", "--flaw", flaw, "--out", name, name+".yaml")
				return failuresIn(t, filepath.Join(dir, name), name)
			}
			broken, subject := play("incident", story)
			var bodies, private []string
			for _, r := range subject.Records {
				if r.Open != nil {
					private = append(private, r.Open.Order)
					for _, id := range r.Open.IDs {
						private = append(private, id)
					}
				} else if r.Attempt != nil {
					bodies, private = append(bodies, r.Attempt.Body), append(private, r.Attempt.Events[0].ID)
				}
			}
			scenario := hookvet(0, strings.Join(bodies, "\n"), "import", "-")
			for _, text := range private {
				g.Expect(scenario).NotTo(ContainSubstring(text))
			}
			g.Expect(scenario).NotTo(MatchRegexp(`@|\d{3}`), "an address or a number")
			again, _ := play("imported", scenario)
			g.Expect(again).To(Equal(broken), scenario)
		})
	}
}
