package suites_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hookvet/hookvet/reports"
	"github.com/hookvet/hookvet/suites"
)

func ExampleRun() {
	var t *testing.T // that of the package's one Test function
	suites.Run(t, "stripe.yaml", suites.Also("whatsapp.yaml"), suites.Scenarios("scenarios"))
}

func ExamplePlay() {
	It("issues one ticket when a refund overtakes its payment", func(ctx SpecContext) {
		Expect(suites.Play(ctx, `
			name: refund-first
			steps:
			  - pay
			  - refund: {amount: 30%}
			  - deliver: [refund, pay, pay]
		`)).To(suites.Conform())
	})
}

func ExampleUphold() {
	// Play returns such an outcome.
	outcome := suites.Outcome{Scenario: "paid-twice", Results: []suites.Result{
		{Result: reports.Result{Rule: "no-lost-effect", Verdict: reports.Pass}},
		{Result: reports.Result{Rule: "no-duplicate-effect", Verdict: reports.Fail}, Evidence: "ticket happened twice"},
	}}
	g := NewGomega(func(message string, _ ...int) { fmt.Println(message) })
	g.Expect(outcome).To(suites.Uphold("no-lost-effect"))
	g.Expect(outcome).To(suites.Uphold("no-duplicate-effect"))
	// Output:
	// Expected paid-twice to uphold no-duplicate-effect.
	//
	// ticket happened twice
}
