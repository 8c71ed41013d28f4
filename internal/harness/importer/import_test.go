package importer_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hookvet/hookvet/internal/harness/importer"
)

const created = 1_767_000_000

// stripeEvent writes an event that happened some seconds after created.
func stripeEvent(id, eventType string, after int, object string) string {
	return fmt.Sprintf(`{"id": "evt_%s", "object": "event", "api_version": "2024-06-20", "livemode": true, "created": %d, "type": %q, "data": {"object": {%s}}}`,
		id, created+after, eventType, object)
}

func refunded(id string, after, sum int) string {
	return stripeEvent(id, "charge.refunded", after, fmt.Sprintf(`"id": "ch_A", "object": "charge", "payment_intent": "pi_A", "amount": 4200, "amount_captured": 4200, "amount_refunded": %d`, sum))
}

var paid = stripeEvent("paid", "payment_intent.succeeded", 0, `"id": "pi_A", "object": "payment_intent", "amount": 4200, "currency": "eur", "metadata": {"order_id": "A-7731"}`)

func whatsApp(value string) string {
	return `{"object": "whatsapp_business_account", "entry": [{"id": "102290129340398", "changes": [{"field": "messages", "value": {` +
		`"metadata": {"display_phone_number": "15550783881", "phone_number_id": "106540352242922"}, ` + value + `}}]}]}`
}

func status(id, status string, after int) string {
	return fmt.Sprintf(`{"id": "wamid.%s", "status": %q, "timestamp": "%d", "recipient_id": "16505551234"}`, id, status, created+after)
}

func storyOf(t *testing.T, text string) string {
	t.Helper()
	var stories []string
	for _, s := range parse(t, text) {
		stories = append(stories, strings.Join(s.Story(), "; "))
	}
	return strings.Join(stories, " | ")
}

func TestStories(t *testing.T) {
	statusesOf := func(items ...string) string { return whatsApp(`"statuses": [` + strings.Join(items, ",") + `]`) }
	renewal := stripeEvent("renewal", "invoice.paid", 0, `"id": "in_A", "object": "invoice", "subscription": "sub_A", "status": "paid", "amount_paid": 900, "billing_reason": "subscription_cycle"`)
	thin := `{"id": "evt_thin", "object": "v2.core.event", "type": "v1.payment_intent.succeeded", "created": "2026-01-05T10:00:00.000Z", "related_object": {"id": "pi_A", "type": "payment_intent"}}`
	for name, c := range map[string]struct {
		events []string
		want   string
	}{
		"a repeat":        {[]string{paid, paid}, "pay; deliver: {events: pay, copies: 2}"},
		"a thin repeat":   {[]string{thin, thin}, "pay; deliver: {events: pay, copies: 2}"},
		"a second id":     {[]string{paid, strings.Replace(paid, "evt_paid", "evt_twin", 1)}, "pay; deliver: pay; deliver: {events: pay, only: payment_intent.succeeded, new_id: true}"},
		"a tie, reversed": {[]string{refunded("all", 0, 4200), paid}, "pay; refund: {same_time: true}; deliver: refund; settle; deliver: pay"},
		"refunds in parts": {
			[]string{paid, refunded("part", 3600, 1050), refunded("rest", 3601, 4200)},
			"pay; deliver: pay; settle; wait: 1h; refund: {as: refund_1, amount: 25%}; deliver: refund_1; refund: {as: refund_2}; deliver: refund_2",
		},
		"a refund alone":  {[]string{refunded("all", 0, 4200)}, "pay; deliver: pay; settle; refund; deliver: refund"},
		"a renewal alone": {[]string{renewal}, "subscribe; deliver: subscribe; settle; activate; deliver: activate; settle; renew; deliver: renew"},
		"two orders": {
			[]string{paid, strings.NewReplacer("pi_A", "pi_B", "A-7731", "B-1", "evt_paid", "evt_b").Replace(paid), paid},
			"pay; deliver: {events: pay, copies: 2} | pay; deliver: pay",
		},
		"a status whose time runs against its cause": {
			[]string{statusesOf(status("A", "sent", 0)), statusesOf(status("A", "read", 5)), statusesOf(status("A", "delivered", 6))},
			"sent; deliver: sent; delivered; read; deliver: read; settle; deliver: delivered",
		},
		"a batch": {[]string{statusesOf(status("A", "delivered", 1), status("A", "sent", 0))}, "sent; delivered; deliver: {events: [delivered, sent], batch: true}"},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(storyOf(t, imported(t, c.events...))).To(Equal(c.want))
		})
	}
	g := NewWithT(t)
	g.Expect(imported(t, statusesOf(status("A", "sent", 0), status("B", "sent", 0), status("C", "sent", 0)))).To(ContainSubstring("repeat: 3"))
	g.Expect(imported(t, strings.Replace(paid, "eur", "jpy", 1))).To(ContainSubstring("currency: jpy"))
	raced, err := importFiles(importer.Options{Together: true}, paid, paid)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(storyOf(t, string(raced.YAML))).To(Equal("pay; deliver: {events: pay, copies: 2, together: true}"))
	mixed, err := importFiles(importer.Options{}, paid, paid, renewal)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(mixed.Notes).To(ConsistOf(ContainSubstring("--subject subscription")))
}

func TestEveryFormOfFileTellsTheSameStory(t *testing.T) {
	events := []string{paid, refunded("part", 0, 1050), refunded("rest", 9, 4200)}
	want, newestFirst := imported(t, strings.Join(events, "\n")), slices.Clone(events)
	slices.Reverse(newestFirst)
	asText, _ := json.Marshal(events)
	page := func(events ...string) string {
		return `{"object": "list", "data": [` + strings.Join(events, ",") + `]}`
	}
	for name, files := range map[string][]string{
		"several files":      events,
		"an array":           {"[" + strings.Join(events, ",") + "]"},
		"bodies as text":     {string(asText)},
		"from a spreadsheet": {strings.NewReplacer("4200", "4200.0", "1050", `"1050"`, `, "type"`, `000, "type"`).Replace(strings.Join(events, "\n"))},
		"a list":             {page(newestFirst...)},
		"overlapping pages":  {page(newestFirst[:2]...), page(newestFirst[1:]...)},
		"saved on Windows":   {"\ufeff" + strings.Join(events, ",\r\n")},
		"stripe listen": {"> Ready! Your webhook signing secret is whsec_x (^C to quit)\n\x1b[94m" +
			strings.Join(events, "\x1b[0m\n2026-01-02 03:04:05  <--  [200] POST http://localhost/hook [evt_1]\n")},
	} {
		NewWithT(t).Expect(imported(t, files...)).To(Equal(want), name)
	}
	result, err := importFiles(importer.Options{ByTime: true}, newestFirst...)
	NewWithT(t).Expect(string(result.YAML), err).To(Equal(want))
}

func TestWhatCannotBeModelledIsSentWithoutItsData(t *testing.T) {
	const strange = `"name": "Ingrid Halvorsen", "email": "ingrid@fjord.test", "never_seen": {"note": "halvorsen", "Ingrid": 4711, "pin": [90210]},
		"address": {"line1": "7 Storgata", "postal_code": "0155"}, "url": "https://fjord.test/7731", "text": "{{secret}} ${HOME}", "amount": 4200, "status": "Call Ingrid",
		"metadata": {"ingrid": "halvorsen", "type": "halvorsen", "order_id": "A-7731", "quantity": 4711}, "latitude": 59.9139, "code": 902104`
	for want, events := range map[string][]string{
		`"payment_intent": "{{payment_id}}"`: {paid, stripeEvent("Halvorsen1", "radar.early_fraud_warning.created", 5, `"id": "issfr_7731", "object": "radar.early_fraud_warning", "payment_intent": "pi_A", `+strange)},
		`"id": "{{message_id}}"`:             {whatsApp(`"statuses": [` + status("Halvorsen", "sent", 0) + "]"), whatsApp(`"statuses": [` + status("Halvorsen", "played", 1) + "]")},
		`"from": "{{phone}}"`: {whatsApp(`"contacts": [{"wa_id": "16505551234", "profile": {"name": "Ingrid"}}], "messages": [` +
			`{"id": "wamid.Halvorsen", "from": "16505551234", "timestamp": "1767000000", "type": "hologram", "hologram": {` + strange + `}}]`)},
	} {
		text := imported(t, events...)
		NewWithT(t).Expect(text).To(And(ContainSubstring(want), ContainSubstring("note: \"No change accounts for this")))
		leak := regexp.MustCompile(`(?i)ingrid|halvorsen|fjord|storgata|secret|HOME|pi_A|\d{3}`)
		NewWithT(t).Expect(leak.FindAllString(text, -1)).To(BeEmpty(), text)
	}
}

func TestRefusals(t *testing.T) {
	var declines strings.Builder
	for i := range 101 {
		declines.WriteString(stripeEvent(fmt.Sprint(i), "payment_intent.payment_failed", i, `"id": "pi_A", "object": "payment_intent"`))
	}
	for contents, says := range map[string]string{
		declines.String():                 "more changes than the limit of 100",
		"":                                "1.json: there is no event",
		paid + "\n{\"a\": 1,}":            "1.json:2:9: not valid JSON",
		paid + "\n" + paid[:40]:           "1.json:2:1: the JSON that starts here is cut short",
		`{"object": {"id": "pi_1"}}`:      "without the event around it",
		`[` + paid + `, {"hello": 1}]`:    "item 2: this is neither",
		`[null]`:                          "expected an event",
		`{"id": "evt_1", "type": "x"}`:    "lacks one of them",
		whatsApp(`"messages": [{}, 7]`):   "lacks one of them",
		paid + whatsApp(`"other": 1`):     "one provider's at a time",
		"2026-01-02 03:04:05   --> x [e]": "--format json",
		strings.Repeat("[", 40) + strings.Repeat("]", 40):       "limit of 32",
		strings.Repeat("[", 1<<20):                              "exceeded max depth",
		strings.Repeat(" ", 16<<20+1):                           "limit of 16 MiB",
		strings.Repeat(paid, 5001):                              "limit of 5000",
		strings.Repeat(paid+"\n", 501):                          "1.json:501:1: one subject has more events than the limit of 500",
		strings.Repeat(paid+refunded("all", 1, 4200)+"\n", 101): "limit of 200 steps",
	} {
		if _, err := importFiles(importer.Options{}, contents); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%.80s\ngave %v, want %q", contents, err, says)
		}
	}
}
