package scenarios_test

import (
	"strings"
	"testing"

	"github.com/hookvet/hookvet/scenarios"
)

func TestAProcessingPaymentKeepsItsPrice(t *testing.T) {
	for steps, legal := range map[string]bool{
		"[initiate, {pay: {amount: 50%}}]":          false,
		"[initiate, {pay: {currency: huf}}]":        false,
		"[{initiate: {amount: 50%}}, pay]":          true,
		"[initiate, decline, {pay: {amount: 50%}}]": true,
	} {
		_, err := scenarios.Parse("story.yaml", []byte("steps: "+steps))
		if legal != (err == nil) || err != nil && !strings.Contains(err.Error(), "keeps its amount and currency") {
			t.Errorf("%s: %v", steps, err)
		}
	}
}
