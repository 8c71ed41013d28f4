package suites_test

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hookvet/hookvet/receiver/practice"
	"github.com/hookvet/hookvet/scenarios"
	"github.com/hookvet/hookvet/suites"
)

// Ginkgo runs one suite in a process, so each test starts this binary again as
// a team's suite, and that suite starts it once more as the practice receiver.
const childDir = "SUITES_TEST_DIR"

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "practice" {
		if err := servePractice(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	m.Run()
}

func servePractice() error {
	if err := os.WriteFile("receiver.pid", []byte(strconv.Itoa(os.Getpid())), 0o600); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	return practice.Main(ctx, os.Args[2:])
}

func TestChildSuite(t *testing.T) {
	dir := os.Getenv(childDir)
	if dir == "" {
		t.Skip("the other tests run this one")
	}
	configs, err := filepath.Glob(filepath.Join(dir, "*.yaml"))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	suites.Run(t, configs[0], suites.Also(configs[1:]...),
		suites.Scenarios(filepath.Join(dir, "scenarios.yml")),
		suites.Out(filepath.Join(dir, "out")),
		suites.Group("once, exactly", "idempotency", "durability"),
		suites.Setup(func(context.Context) {
			Expect(os.Mkdir(filepath.Join(dir, "set-up-once"), 0o700)).To(Succeed())
		}))
}

const paidTwice = `
	name: paid-twice
	steps:
	  - pay
	  - deliver: {events: pay, copies: 2}
	`

var _ = Describe("a team's own spec", func() {
	for i := range 3 {
		It(fmt.Sprint("plays text ", i), Label("own"), func(ctx SpecContext) {
			Expect(suites.Play(ctx, paidTwice)).To(suites.Conform())
		})
	}

	It("plays a value", Label("own"), func(ctx SpecContext) {
		paid := scenarios.Scenario{Name: "duplicate-in-turn", Subject: scenarios.Payment, Steps: []scenarios.Step{scenarios.Change{Verb: scenarios.Pay}}}
		Expect(suites.Play(ctx, paid)).To(suites.Uphold("no-lost-effect"))
	})

	It("plays what Stripe cannot", Label("own"), func(ctx SpecContext) {
		suites.Play(ctx, "{repeat: 2, steps: [pay, deliver: {events: pay, batch: true}]}")
		Fail("it was not skipped")
	})

	It("misspells a step", Label("mistaken"), func(ctx SpecContext) { suites.Play(ctx, "steps: [pay, delivr: pay]") })

	It("names another subject", Label("mistaken"), func(ctx SpecContext) { suites.Play(ctx, "{subject: inbound, steps: [message]}") })
})
