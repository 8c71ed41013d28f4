package engine_test

import (
	"context"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hookvet/hookvet/internal/harness/engine"
	"github.com/hookvet/hookvet/internal/harness/plan"
	"github.com/hookvet/hookvet/internal/harness/target/config"
	"github.com/hookvet/hookvet/reports"
	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
	"github.com/hookvet/hookvet/simulator"
	"github.com/hookvet/hookvet/suites/rules"
)

var (
	runs      = flag.Int("runs", 16, "how many receivers to simulate; every other one is sound")
	firstSeed = flag.Int("seed", 0, "the seed of the first")
	keep      = flag.String("history", "", "a file for the history of the last")
)

// harms gives each harm the rule that it must break.
var harms = []struct {
	harm
	rule string
}{
	{doublesLate, rules.NoDuplicateEffect}, {forgetsInCrash, rules.DurableAck}, {doubles, rules.NoDuplicateEffect},
	{wipedByCrash, rules.DurableAck}, {rewinds, rules.NoStateRegression}, {ignoresRetry, rules.NoLostEffect},
	{fulfilsAll, rules.NoUnearnedEffect}, {believesForgery, rules.RejectsForgery},
}

// TestSimulation plays the whole catalog, on a fake clock and with no timing key, against receivers with random habits.
func TestSimulation(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*runs; seed++ {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		given, rule := sound, ""
		if seed%2 == 1 {
			given, rule = harms[seed/2%len(harms)].harm, harms[seed/2%len(harms)].rule
		}
		t.Run(fmt.Sprint(seed, " ", given), func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				s := &shop{habits: randomHabits(random), harm: given, random: random}
				began := time.Now()
				report := playCatalog(t, s, uint64(seed))
				t.Logf("%+v took %s", s.habits, time.Since(began).Round(time.Second))
				broken := slices.ContainsFunc(report.Results, func(r reports.Entry) bool { return r.Rule == rule && r.Verdict == reports.Fail })
				if given == sound && report.ExitCode() != 0 || given != sound && !broken {
					t.Errorf("exit status %d, and no failure of %q:\n%s", report.ExitCode(), rule, troubles(report))
				}
			})
		})
	}
}

func TestNothingIsLostWhileItsDeliveryIsStillBeingRetried(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		s := &shop{habits: habits{lag: time.Second, busy: 6}, harm: sound, random: rand.New(rand.NewPCG(1, 1))}
		stories, err := scenarios.Parse("refund.yaml", []byte("steps: [pay, deliver: pay, settle, refund, deliver: refund, settle, deliver: pay]"))
		if err != nil {
			t.Fatal(err)
		}
		if report := play(t, s, 1, shopConfig+"timing: {settle: 3s}\n", plan.Selection{Scenarios: stories}); report.ExitCode() != 0 {
			t.Errorf("exit status %d:\n%s", report.ExitCode(), troubles(report))
		}
	})
}

func TestARetryThatWaitsForItsTurnIsNotTheReceiversDelay(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		s := &shop{habits: habits{handling: 150 * time.Millisecond, lag: 5 * time.Millisecond}, harm: sound, random: rand.New(rand.NewPCG(1, 1))}
		stories, err := scenarios.Parse("crowded.yaml", []byte(`
name: lost
steps: [pay, deliver: {events: pay, lose_ack: true}]
---
name: crowd
repeat: 100
steps: [pay, deliver: {events: pay, copies: 4}]`))
		if err != nil {
			t.Fatal(err)
		}
		h := record(t, s, 1, shopConfig+"timing: {concurrency: 1, settle: 2s, recover: 4s}\n", plan.Selection{Scenarios: stories})
		if report := reports.New(rules.Judge(h)); report.ExitCode() != 0 {
			t.Errorf("exit status %d:\n%s", report.ExitCode(), troubles(report))
		}
		if plays := h.PlaysOf("lost"); len(plays) != 1 {
			t.Errorf("the story was played %d times, although nothing was overdue", len(plays))
		}
	})
}

func TestACanaryThatIsSlowToSetUpIsNoStall(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		s := &shop{habits: habits{lag: time.Second, setup: 20 * time.Second}, harm: sound, random: rand.New(rand.NewPCG(1, 1))}
		if report := play(t, s, 1, shopConfig+"timing: {settle: 3s}\n", plan.Selection{Only: []string{"replay-*"}}); report.ExitCode() != 0 {
			t.Errorf("exit status %d:\n%s", report.ExitCode(), troubles(report))
		}
	})
}

func TestAnInterruptAtAnyMomentBlamesNobody(t *testing.T) {
	moments := map[string][]int64{
		"crash": {0, 2}, "outage": {0}, "sweep": {0, 1}, "setup": {0, 1, 2, 3, 9, 30, 200}, "reading": {0, 1, 2, 3, 8, 20, 25, 30, 40, 100, 300, 900, 2700},
	}
	for operation, counts := range moments {
		for _, spared := range counts {
			t.Run(fmt.Sprint(operation, " ", spared+1), func(t *testing.T) {
				t.Parallel()
				synctest.Test(t, func(t *testing.T) {
					// A replica's late rows make calibration take its longest way.
					habits := habits{lag: time.Second, replica: time.Duration(spared%2) * time.Second}
					s := &shop{habits: habits, harm: sound, random: rand.New(rand.NewPCG(1, 1)), interruptIn: operation}
					s.spared.Store(spared)
					report := playCatalog(t, s, 1)
					failed := slices.ContainsFunc(report.Results, func(r reports.Entry) bool { return r.Verdict == reports.Fail })
					if failed || report.ExitCode() == 0 {
						t.Errorf("exit status %d:\n%s", report.ExitCode(), troubles(report))
					}
				})
			})
		}
	}
}

func randomHabits(random *rand.Rand) habits {
	upTo := func(limits ...time.Duration) time.Duration {
		return time.Duration(random.Int64N(int64(limits[random.IntN(len(limits))]) + 1))
	}
	h := habits{
		handling: time.Millisecond + upTo(0, 20*time.Millisecond), lag: 5*time.Millisecond + upTo(0, time.Second, 10*time.Second),
		retry: upTo(5*time.Second, 45*time.Second), lease: upTo(0, time.Minute), replica: upTo(0, 0, 1500*time.Millisecond),
	}
	h.jitter = upTo(0, h.lag)
	if random.IntN(3) == 0 {
		h.failsOneIn = 5 + random.IntN(40)
	}
	return h
}

func troubles(report *reports.Report) string {
	var lines []string
	for _, r := range report.Results {
		if r.Verdict == reports.Fail || r.Verdict == reports.Inconclusive {
			lines = append(lines, fmt.Sprint(r.Verdict, " ", r.Scenario, " ", r.Rule, ": ", r.Message))
		}
	}
	for _, problem := range report.Problems {
		lines = append(lines, problem.Message)
	}
	return strings.Join(lines[:min(len(lines), 8)], "\n")
}

// shopConfig gives the plan its contract. The shop stands in for every action in it.
const shopConfig = `
provider: stripe
url: http://127.0.0.1/hook
secret: ` + secret + `
database: sqlite:unused.db
events: [payment_intent.*, charge.refunded]
setup: [{sql: "INSERT {{order}} {{created_at}}"}]
effects: {ticket: {when: paid, sql: "SELECT {{order}}"}}
state:
  sql: SELECT {{order}}
  values: {pending: [null, pending], processing: processing, authorized: authorized, failed: failed, canceled: canceled, paid: paid, refunded: refunded}
app: {kill: {sql: KILL}, start: {sql: START}}
outage: {cut: {sql: CUT}, restore: {sql: RESTORE}}
`

type unobserved struct{}

func (unobserved) Note(string)   {}
func (unobserved) Status(string) {}
func (unobserved) Played(string) {}
func (unobserved) Judge(string)  {}

func playCatalog(t *testing.T, s *shop, seed uint64) *reports.Report {
	t.Helper()
	return play(t, s, seed, shopConfig, plan.Selection{})
}

func play(t *testing.T, s *shop, seed uint64, text string, selection plan.Selection) *reports.Report {
	t.Helper()
	return reports.New(rules.Judge(record(t, s, seed, text, selection)))
}

func record(t *testing.T, s *shop, seed uint64, text string, selection plan.Selection) *history.History {
	t.Helper()
	// A sweep would make up for what some harms lose.
	if s.harm == sound {
		text += "reconcile: {sql: SWEEP}"
	}
	cfg, err := config.Parse("shop.yaml", ".", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	p, err := plan.New(cfg, selection)
	if err != nil {
		t.Fatal(err)
	}
	life, stop := context.WithCancel(t.Context())
	s.provider, s.ledger, s.life, s.interrupt = p.Provider, simulator.NewLedger(p.Provider), life, stop
	s.conns, s.orders, s.seen = make(chan net.Conn), map[string]*order{}, map[string]bool{}
	server := &http.Server{Handler: s}
	s.jobs.Go(func() { _ = server.Serve(s) })
	defer func() {
		stop()
		_ = server.Close()
		s.jobs.Wait()
	}()

	env := &engine.Env{
		Plan: p, Seed: seed, Recorder: history.NewRecorder(historyFile(t), new(history.Redactor)), Ledger: s.ledger, API: simulator.NewAPI(s.ledger),
		Sender: &simulator.Sender{Traits: p.Traits, Dialer: s, Timeout: p.Contract.Ack + p.Contract.Settle},
	}
	if err := env.Connect(s); err != nil {
		t.Fatal(err)
	}
	env.Recorder.Begin(p.Run())
	e, end := engine.New(life, env, unobserved{}), history.End{}
	if err = e.Calibrate(); err == nil {
		err = e.Play(slices.DeleteFunc(slices.Clone(p.Selected), func(story scenarios.Scenario) bool { return p.Unplayable(story) != nil }))
	}
	if e.Close(); err != nil {
		end.Problem = err.Error()
	}
	h, err := env.Recorder.Close(end)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func historyFile(t *testing.T) io.Writer {
	t.Helper()
	if *keep == "" {
		return io.Discard
	}
	file, err := os.Create(*keep)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	return file
}
