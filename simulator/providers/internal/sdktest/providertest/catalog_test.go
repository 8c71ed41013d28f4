package providertest

import (
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hookvet/hookvet/internal/harness/plan"
	"github.com/hookvet/hookvet/internal/harness/runner"
	"github.com/hookvet/hookvet/internal/harness/target/config"
	"github.com/hookvet/hookvet/reports"
)

// The parts of a config, in which SHOP stands for the shop's address.
const (
	common = `
url: SHOP/webhook
secret: ` + secret + `
before: {http: POST SHOP/settings, form: {api: "{{api_url}}"}}
timing: {settle: 1s}
`
	payments = common + `
setup: {http: POST SHOP/orders, json: {order: "{{order}}", id: "{{payment_id}}", amount: {{amount}}, currency: "{{currency}}"}}
effects:
  ticket: {when: paid, http: "GET SHOP/orders/{{order}}", jq: .effects}
state:
  http: GET SHOP/orders/{{order}}
  jq: .state
  values: {pending: pending, processing: processing, authorized: authorized, failed: failed, canceled: canceled,
    paid: paid, partially_refunded: partially_refunded, refunded: refunded, disputed: disputed}
facts:
  paid_amount: {http: "GET SHOP/orders/{{order}}", jq: .paid}
  refunded_amount: {http: "GET SHOP/orders/{{order}}", jq: .refunded}
`
	// A setup that takes created_at lets stories be backdated, so that none waits for the provider's clock.
	fewPayments = common + `
setup: {http: POST SHOP/orders, json: {order: "{{order}}", id: "{{payment_id}}", amount: {{amount}}, currency: "{{currency}}", at: "{{created_at}}"}}
effects:
  ticket: {when: paid, http: "GET SHOP/orders/{{order}}", jq: .effects}
state: {http: "GET SHOP/orders/{{order}}", jq: .state, values: {pending: pending, authorized: authorized, failed: failed, paid: paid}}
`
	sweptPayments = payments + `reconcile: {http: "POST SHOP/sweep/{{payment_id}}"}
`
	subscriptions = common + `
setup: {http: "POST SHOP/accounts/{{customer_id}}", form: {email: "{{email}}"}}
effects:
  access: {while: [trialing, active, past_due], http: "GET SHOP/accounts/{{customer_id}}", jq: .access}
  credits: {when: invoice_paid, http: "GET SHOP/accounts/{{customer_id}}", jq: .credits}
state:
  http: GET SHOP/accounts/{{customer_id}}
  jq: .state
  values: {incomplete: none, trialing: trialing, active: active, past_due: past_due, unpaid: [unpaid, canceled], paused: paused, canceled: canceled}
reconcile: {http: "POST SHOP/sweep/{{customer_id}}"}
facts:
  period_end: {http: "GET SHOP/accounts/{{customer_id}}", jq: .terms.PeriodEnd}
  trial_end: {http: "GET SHOP/accounts/{{customer_id}}", jq: .terms.TrialEnd}
  cancels_at: {http: "GET SHOP/accounts/{{customer_id}}", jq: .terms.CancelsAt}
  price: {http: "GET SHOP/accounts/{{customer_id}}", jq: .terms.Price}
`
	subscriptionsWithSeats = subscriptions + `  quantity: {http: "GET SHOP/accounts/{{customer_id}}", jq: .terms.Quantity}
`
	inbound = common + `
effects:
  booking: {when: received, http: "GET SHOP/orders/{{message_id}}", jq: .effects}
reconcile: {http: "POST SHOP/sweep/{{phone}}"}
`
	statuses = common + `
setup: {http: POST SHOP/orders, json: {order: "{{message_id}}"}}
effects:
  receipt: {when: delivered, http: "GET SHOP/orders/{{message_id}}", jq: .effects}
state:
  http: GET SHOP/orders/{{message_id}}
  jq: .state
  values: {accepted: pending, sent: sent, delivered: delivered, read: read, failed: failed}
reconcile: {http: "POST SHOP/sweep/{{message_id}}"}
`
)

const iyzicoExample = "../../../../../examples/iyzico"

// A target is the shop behind one flow of one provider.
type target struct {
	receiver interface{ serve(flaw) http.Handler }
	config   string
	// second is the flaw to try besides noDeduplication, if the provider can show one.
	second flaw
}

func with(base, provider, flow, options string) string {
	return fmt.Sprintf("%sprovider: %s\nflow: %s\noptions: {%s}\n", base, provider, flow, options)
}

const ownNumber = `phone_number: "+15555550111"`

func targets(t *testing.T) map[string]target {
	example, err := os.ReadFile(filepath.Join(iyzicoExample, "hookvet.yaml"))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return map[string]target{
		"standard-webhooks": {standard, with(sweptPayments, "standard-webhooks", "payment", "account_id: acct_1, livemode: true"), noGuard},
		"razorpay":          {razorpay, with(sweptPayments, "razorpay", "payment", "account_id: acc_1"), noGuard},
		"square":            {square, with(sweptPayments, "square", "payment", "merchant_id: ML1"), noGuard},
		"paystack":          {paystack, with(sweptPayments, "paystack", "payment", ""), noGuard},
		"paypal":            {payPal, with(sweptPayments, "paypal", "payment", "merchant_id: SHOP1"), noGuard},
		"mollie":            {mollie, with(sweptPayments, "mollie", "payment", ""), keyedOnObject},
		"mercadopago":       {mercadoPago, with(sweptPayments, "mercadopago", "payment", "user_id: 41, livemode: true"), keyedOnObject},
		"adyen":             {adyen("paid"), with(payments, "adyen", "automatic_capture", "merchant_account: ShopECOM"), noGuard},
		"adyen-manual":      {adyen("authorized"), with(payments, "adyen", "manual_capture", "merchant_account: ShopECOM"), noGuard},
		"paddle":            {paddle, with(subscriptionsWithSeats, "paddle", "subscription", ""), noGuard},
		"polar":             {polar, with(subscriptions, "polar", "subscription", ""), noGuard},
		"lemonsqueezy":      {lemonSqueezy, with(subscriptionsWithSeats, "lemonsqueezy", "subscription", "livemode: true"), noGuard},
		"revenuecat":        {revenueCat, with(subscriptions, "revenuecat", "subscription", "app_id: app1, livemode: true"), noGuard},
		"twilio-inbound":    {twilio("To", "Messages.json?From=whatsapp:%2BNAME", "messages"), with(inbound, "twilio", "inbound", ownNumber), ""},
		"twilio-status":     {twilio("From", "Messages/NAME.json", "[@this]"), with(statuses, "twilio", "status", ownNumber), noGuard},
		"no-event-id":       {orderOnly, with(payments+`reconcile: {http: "POST SHOP/sweep/{{order}}"}`+"\n", guidesFile(t), "payment", ""), noGuard},
		"iyzico":            {iyzico, strings.NewReplacer("${SHOP_URL}", "SHOP", "${IYZICO_SECRET_KEY}", secret).Replace(string(example)), ""},
	}
}

// guidesFile saves the provider file that the guide opens with, and returns its path.
func guidesFile(t *testing.T) string {
	g := NewWithT(t)
	guide, err := os.ReadFile("../../../../../docs/provider-files.md")
	g.Expect(err).NotTo(HaveOccurred())
	_, file, _ := strings.Cut(string(guide), "```yaml\n")
	file, _, _ = strings.Cut(file, "```")
	path := filepath.Join(t.TempDir(), "gateway.yaml")
	g.Expect(os.WriteFile(path, []byte(file), 0o600)).To(Succeed())
	return path
}

// faults gives, for each flaw, the scenarios to play, the rule that must fail, and the others that may.
var faults = map[flaw]struct {
	only      []string
	must, may string
}{
	noDeduplication: {only: []string{"*duplicate-in-turn", "*replay-after-processing"}, must: "no-duplicate-effect"},
	noGuard:         {only: []string{"*order-*", "*overtakes*"}, must: "no-state-regression", may: "state-converges right-amounts right-terms"},
	firstTerms:      {only: []string{"*renewal*"}, must: "right-terms"},
	keyedOnObject:   {only: []string{"*partial-refund*"}, must: "state-converges", may: "right-amounts no-lost-effect"},
}

var covering = flag.Bool("covering", false, "play the covering set too against each correct shop")

func (target target) play(t *testing.T, f flaw, only []string) *reports.Report {
	g := NewWithT(t)
	server := httptest.NewServer(target.receiver.serve(f))
	defer server.Close()
	// On a busy machine a shop must not be taken for stalled. Only a loss uses this time up.
	recovery := "1m"
	if only != nil {
		recovery = "10s"
	}
	target.config = strings.Replace(target.config, "settle: 1s", "settle: 1s, recover: "+recovery, 1)
	cfg, err := config.Parse("hookvet.yaml", iyzicoExample, []byte(strings.ReplaceAll(target.config, "SHOP/", server.URL+"/")))
	g.Expect(err).NotTo(HaveOccurred())
	p, err := plan.New(cfg, plan.Selection{Only: only, Cover: *covering && only == nil || slices.ContainsFunc(only, isOfCoveringSet)})
	g.Expect(err).NotTo(HaveOccurred())
	report, err := runner.Run(t.Context(), []*plan.Plan{p}, t.TempDir(), runner.Options{Seed: 1})
	g.Expect(err).NotTo(HaveOccurred())
	return report
}

func isOfCoveringSet(name string) bool { return strings.HasPrefix(name, "cover-") }

// rulesWith lists the rules that drew a verdict, and describes those results.
func rulesWith(report *reports.Report, verdicts ...reports.Verdict) (rules []string, described string) {
	for _, result := range report.Results {
		if slices.Contains(verdicts, result.Verdict) {
			rules = append(rules, result.Rule)
			described += fmt.Sprintf("%s %s %s: %s\n", result.Verdict, result.Scenario, result.Rule, result.Message)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(rules))), described
}

// TestCatalog starts all its runs at once, beyond the limit of t.Parallel: they mostly wait.
func TestCatalog(t *testing.T) {
	t.Parallel()
	var runs sync.WaitGroup
	defer runs.Wait()
	for name, target := range targets(t) {
		runs.Go(func() { t.Run(name+"/correct", target.passes) })
		flaws := []flaw{noDeduplication, target.second}
		if _, bills := target.receiver.(biller); bills {
			flaws = append(flaws, firstTerms)
		}
		for _, f := range flaws {
			if f != "" {
				runs.Go(func() { t.Run(name+"/"+string(f), func(t *testing.T) { target.fails(t, f) }) })
			}
		}
	}
}

func (target target) passes(t *testing.T) {
	g := NewWithT(t)
	report := target.play(t, "", nil)
	_, objections := rulesWith(report, reports.Fail, reports.Inconclusive, reports.Warn)
	g.Expect(objections).To(BeEmpty())
	g.Expect(report.Verdict).To(Equal(reports.Pass), "%v", report.Problems)

	passed, _ := rulesWith(report, reports.Pass)
	g.Expect(passed).To(ContainElements([]string{"no-duplicate-effect", "no-lost-effect", "rejects-forgery", "accepts-genuine", "fast-ack"}))
	if strings.Contains(target.config, "reconcile:") {
		g.Expect(passed).To(ContainElement("reconciles"))
	}
	if _, bills := target.receiver.(biller); bills {
		g.Expect(passed).To(ContainElement("right-terms"))
	}
	for _, result := range report.Results {
		g.Expect(result.Verdict == reports.Skipped && result.Message == "").To(BeFalse(), "%s is skipped without a reason", result.Scenario)
	}
}

func (target target) fails(t *testing.T, f flaw) {
	g := NewWithT(t)
	failed, described := rulesWith(target.play(t, f, faults[f].only), reports.Fail)
	g.Expect(failed).To(ContainElement(faults[f].must), "%v", described)
	g.Expect(append(strings.Fields(faults[f].may), faults[f].must)).To(ContainElements(failed), "%v", described)
}

func TestTheIyzicoExampleIsShort(t *testing.T) {
	g := NewWithT(t)
	file, err := os.ReadFile(filepath.Join(iyzicoExample, "iyzico.yaml"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(strings.Count(string(file), "\n")).To(BeNumerically("<=", 60))
}
