package stripe

import (
	"fmt"
	"strings"

	"github.com/hookvet/hookvet/scenarios"
	"github.com/hookvet/hookvet/simulator/providers/internal/wire"
)

func (p *provider) playable(variant scenarios.Variant) error {
	switch {
	case variant == scenarios.Foreign && p.account == "":
		return wire.NeedsAccount("account")
	case variant == scenarios.TestMode && !p.livemode:
		return wire.NeedsLivemode()
	case variant == scenarios.Large && p.thin:
		return wire.Cannot("a thin event is never large")
	}
	return nil
}

// Stripe's limits on metadata.
const (
	maxMetadataKeys  = 50
	maxMetadataKey   = 40
	maxMetadataValue = 500
)

// longNote is a metadata value of the greatest length, in Japanese, each character escaped.
var longNote = literal(`"` + strings.Repeat(`\u3054\u6ce8\u6587\u5185\u5bb9`, maxMetadataValue/5) + `"`)

// enlarge fills an object's metadata, as a shop does that keeps its cart there, to about 120 KB.
func enlarge(o object) object {
	const notes = 40
	metadata, ok := o.get("metadata").(object)
	if !ok {
		return o
	}
	for i := range min(notes, maxMetadataKeys-len(metadata)) {
		metadata = metadata.with(fmt.Sprintf("cart_note_%02d", i+1), longNote)
	}
	return o.with("metadata", metadata)
}

// payoutNews is a real event that belongs to no flow.
func (w *world) payoutNews() news {
	at := w.story.UpdatedAt().Unix()
	id := "po_" + w.subject.Token(usualToken, "payout", len(w.story.Entries))
	return news{eventType: "payout.paid", about: header{kind: payoutKind, id: id}, at: at, object: object{
		{"id", id}, {"object", "payout"}, {"amount", 10_000 + w.person.luck}, {"arrival_date", at / day * day}, {"automatic", true},
		{"balance_transaction", sibling("txn_", id)}, {"created", at}, {"currency", w.subject.Currency},
		{"description", "STRIPE PAYOUT"}, {"destination", sibling("ba_", id)}, {"failure_code", nil}, {"failure_message", nil},
		{"livemode", w.live}, {"metadata", emptyObject}, {"method", "standard"}, {"reconciliation_status", "completed"},
		{"source_type", "card"}, {"statement_descriptor", nil}, {"status", "paid"}, {"type", "bank_account"},
		{"application_fee", nil}, {"application_fee_amount", nil}, {"failure_balance_transaction", nil},
		{"original_payout", nil}, {"payout_method", nil}, {"reversed_by", nil}, {"trace_id", nil},
	}}
}

// malformedNews has the type that matters most to the flow, and an object that is none.
func (w *world) malformedNews() news {
	eventType, k := "payment_intent.succeeded", intentKind
	switch w.flow {
	case checkoutFlow:
		eventType, k = "checkout.session.completed", sessionKind
	case subscriptionFlow:
		eventType, k = subscriptionUpdated, subscriptionKind
	}
	return news{eventType: eventType, at: w.story.UpdatedAt().Unix(), object: object{
		{"id", nil}, {"object", string(k)}, {"created", "yesterday"}, {"metadata", nil}, {"status", emptyList},
	}}
}
