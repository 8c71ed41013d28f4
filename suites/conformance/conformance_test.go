package conformance_test

import (
	"context"
	"os"
	"testing"

	. "github.com/onsi/ginkgo/v2"

	"github.com/hookvet/hookvet/internal/needs"
	"github.com/hookvet/hookvet/suites"
	"github.com/hookvet/hookvet/suites/conformance/internal/reference"
)

var groups = []suites.Option{
	// A slow answer belongs here because the provider takes it for none, and sends the event again.
	suites.Group("exactly-once side effects", "idempotency", "durability", "responsiveness"),
	suites.Group("guard behaviour", "ordering", "meaning", "authenticity"),
	suites.Group("reconciliation recovery", "recovery"),
}

func TestConformance(t *testing.T) {
	if config := os.Getenv("HOOKVET_CONFIG"); config != "" {
		suites.Run(t, config, groups...)
		return
	}
	needs.Docker(t)
	const configs = "../../receiver/configs/"
	suites.Run(t, configs+"stripe-payment_intent.yaml", append(groups,
		suites.Also(configs+"whatsapp-inbound.yaml", configs+"whatsapp-status.yaml"),
		suites.Setup(func(context.Context) { reference.Install(GinkgoTB()) }),
	)...)
}
