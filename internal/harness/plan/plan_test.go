package plan_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hookvet/hookvet/internal/harness/plan"
	"github.com/hookvet/hookvet/internal/harness/target/config"
	"github.com/hookvet/hookvet/scenarios"
)

const shop = `
provider: stripe
url: http://127.0.0.1/hook
secret: whsec_plan
effects: {ticket: {when: paid, http: "GET http://127.0.0.1/{{order}}"}}
reconcile: {http: POST http://127.0.0.1/sweep}
actions: {ship: {http: POST http://127.0.0.1/ship}}
app: {kill: {http: POST http://127.0.0.1/kill}, start: {http: POST http://127.0.0.1/start}}
outage: {cut: {http: POST http://127.0.0.1/cut}, restore: {http: POST http://127.0.0.1/restore}}
`

func planOf(t *testing.T, steps string) (*plan.Plan, error) {
	t.Helper()
	cfg, err := config.Parse("shop.yaml", t.TempDir(), []byte(shop))
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "story.yaml")
	if err := os.WriteFile(file, []byte("name: story\nsteps: "+steps), 0o600); err != nil {
		t.Fatal(err)
	}
	own, err := scenarios.Load(file)
	if err != nil {
		t.Fatal(err)
	}
	plans, err := plan.ForEach([]*config.Config{cfg}, plan.Selection{Scenarios: own})
	if err != nil {
		return nil, err
	}
	return plans[0], nil
}

func spell(program *plan.Program) string {
	var ops []string
	for _, op := range program.Ops {
		ops = append(ops, strings.TrimSuffix(strings.Fields(op.String())[0], ":"))
	}
	return strings.Join(ops, " ")
}

func TestWhatAStoryCompilesTo(t *testing.T) {
	for _, c := range []struct {
		steps, ops string
		round      plan.Round
	}{
		{"[pay]", "change send await follow", plan.Others},
		{"[pay, {deliver: pay}, {deliver: pay}, refund]", "change send send watch change send await follow", plan.Others},
		{"[pay, {deliver: {events: pay, copies: 2, together: true}}]", "change race watch await follow", plan.Others},
		{"[{deliver: {events: pay, forge: unsigned}}, pay]", "send watch change send await follow", plan.Others},
		{"[pay, {drop: pay}]", "change drop sweep await follow", plan.Sweeps},
		{"[pay, {deliver: pay}, settle, crash]", "change send await crash await follow", plan.Crashes},
		{"[pay, {outage: [{deliver: pay}]}]", "change begin send end await follow", plan.Outages},
	} {
		p, err := planOf(t, c.steps)
		if err != nil {
			t.Fatal(err)
		}
		if program := p.Programs(p.Selected[0])[0]; spell(program) != c.ops || program.Round() != c.round {
			t.Errorf("%s is %q in the round %s, want %q in %s", c.steps, spell(program), program.Round(), c.ops, c.round)
		}
	}
}

func TestALossAfterAFaultIsRepeatedWithoutIt(t *testing.T) {
	p, err := planOf(t, "[pay, {outage: [{deliver: pay}]}]")
	if err != nil {
		t.Fatal(err)
	}
	repeats := p.Repeats(p.Programs(p.Selected[0])[0], plan.Await{Last: true})
	if len(repeats) != 1 || repeats[0].Subjects < 2 || repeats[0].Round() != plan.Others {
		t.Errorf("the repeats are %+v", repeats)
	}
}

func TestANameThatNoConfigHasIsRefused(t *testing.T) {
	for steps, says := range map[string]string{
		"\n- pay\n- do: shipp":                          `story.yaml:4:7: unknown action "shipp"`,
		"\n- pay: {as: shipp}\n- do: shipp":             `story.yaml:4:7: unknown action "shipp"`,
		"[pay, {do: shipp}]":                            `"ship"`,
		"[pay, {crash: {of: worker}}]":                  `unknown process "worker"`,
		"[pay, {outage: {of: cache, steps: [settle]}}]": `unknown dependency "cache"`,
	} {
		if _, err := planOf(t, steps); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %v, want an error with %s", steps, err, says)
		}
	}
}
