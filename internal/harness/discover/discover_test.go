package discover_test

import (
	"database/sql"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/hookvet/hookvet/internal/harness/discover"
	"github.com/hookvet/hookvet/internal/harness/runner"
	"github.com/hookvet/hookvet/internal/harness/target/config"
	"github.com/hookvet/hookvet/internal/needs"
)

const (
	onSQLite = `
database: sqlite:{{tmp}}/shop.db
vars: {to: "file:{{tmp}}/shop.db?_pragma=busy_timeout(60000)&_pragma=journal_mode(wal)&_pragma=synchronous(off)"}
`
	onPostgres = `
services: [postgres]
database: "{{postgres_url}}"
vars: {to: "{{postgres_url}}"}
`
	withSetup = `
setup: {sql: 'INSERT INTO "order" (code, total, product_id) VALUES ({{order}}, {{amount}}, 1)'}
`
)

func (s *shop) config(rest string) *config.Config {
	s.t.Helper()
	if s.driver == "mysql" {
		rest = strings.ReplaceAll(rest, `"order"`, "`order`")
	}
	form := `to: "{{to}}", sink: "{{sink_url}}", api: "{{api_url}}", proxy: "{{proxy_url}}"`
	if strings.Contains(rest, "broker:") {
		form += `, broker: "{{broker}}"`
	}
	cfg, err := config.Parse("hookvet.yaml", s.t.TempDir(), []byte(`
provider: stripe
url: `+s.URL+`/hook
events: [payment_intent.*, charge.refunded]
payload: {metadata.email: "{{email}}"}
before: {http: POST `+s.URL+`/connect, form: {`+form+`}, timeout: 10m}
timing: {settle: 200ms, ack: 1m}`+rest))
	if err != nil {
		s.t.Fatal(err)
	}
	return cfg
}

func (s *shop) discover(rest string) *discover.Result {
	s.t.Helper()
	found, err := discover.Run(s.t.Context(), s.config(rest), runner.Options{})
	if err != nil {
		s.t.Fatal(err)
	}
	return found
}

func notes(list []discover.Note) map[string]string {
	texts := map[string]string{}
	for _, note := range list {
		texts[note.About] = note.Text
	}
	return texts
}

// The payments are found by either id, since a race may leave a row with only one.
var shopEffects = []string{`
  payments:
    when: paid
    sql: SELECT count(*) FROM payments WHERE "intent" = {{payment_id}} OR "orderId" IN (SELECT id FROM "order" WHERE code = {{order}})
`, `
  wallets_cents:
    when: paid
    each: "{{amount}}"
    taken_back: [refund]
    sql: SELECT sum(cents) FROM wallets WHERE email = {{email}}
`}

func checkShop(t *testing.T, driver, database string) {
	t.Helper()
	g, found := NewWithT(t), newShop(t, driver).discover(database+withSetup)
	probes := strings.ReplaceAll(found.YAML(), "`", `"`)
	for _, part := range shopEffects {
		g.Expect(probes).To(ContainSubstring(part))
	}
	g.Expect(probes).To(ContainSubstring(`SELECT count(*) FROM seats WHERE bought_with IN (SELECT id FROM payments WHERE`))
	g.Expect(found.Effects).To(HaveLen(3), probes)
	g.Expect(probes).To(ContainSubstring(`sql: SELECT "payStatus" FROM "order" WHERE code = {{order}}
  values:
    pending: open
    paid: settled
    canceled: void
`))
	g.Expect(probes).To(MatchRegexp(`paid_amount:\n    sql: SELECT sum\(amount\) FROM payments .*\n    unit: major\n$`))
	g.Expect(notes(found.LeftOut)).To(SatisfyAll(
		HaveLen(5), HaveKeyWithValue("history_entry", "it looks like a log"),
		HaveKeyWithValue("visits", ContainSubstring("follow no one state")), HaveKeyWithValue("audit_log", "it looks like a log"),
		HaveKeyWithValue("requests", ContainSubstring("a log of deliveries")),
		HaveKeyWithValue("metrics", ContainSubstring("no id or foreign key ties them")),
	))
	g.Expect(notes(found.Warnings)).To(SatisfyAll(HaveLen(1), HaveKeyWithValue("order.payStatus", ContainSubstring("did not change for authorized"))))
}

func TestSQLite(t *testing.T) {
	t.Parallel()
	checkShop(t, "sqlite", onSQLite)
}

func TestPostgres(t *testing.T) {
	t.Parallel()
	needs.Docker(t)
	checkShop(t, "pgx", onPostgres)
}

func TestMySQL(t *testing.T) {
	t.Parallel()
	checkShop(t, "mysql", onMySQL(t))
}

// onMySQL starts a server, and returns the keys that lead to it.
func onMySQL(t testing.TB) string {
	t.Helper()
	server, install := needs.Program(t, "mariadbd"), needs.Program(t, "mariadb-install-db")
	needs.Program(t, "my_print_defaults") // The installer calls it.
	g, dir := NewWithT(t), t.TempDir()
	flags := []string{"--no-defaults", "--datadir=" + dir + "/data", "--innodb-log-file-size=4M", "--skip-name-resolve"}
	if os.Getuid() == 0 {
		flags = append(flags, "--user=root")
	}
	output, err := exec.CommandContext(t.Context(), install, flags...).CombinedOutput()
	g.Expect(err).NotTo(HaveOccurred(), string(output))
	free := httptest.NewServer(nil)
	free.Close()
	address := free.Listener.Addr().String()
	host, port, _ := net.SplitHostPort(address)
	running := exec.CommandContext(t.Context(), server, append(flags,
		"--bind-address="+host, "--port="+port, "--socket="+dir+"/s", "--skip-grant-tables", "--innodb-flush-log-at-trx-commit=0")...)
	g.Expect(running.Start()).To(Succeed())
	t.Cleanup(func() { _ = running.Wait() }) // The end of the test's context has killed it.
	source := "root@tcp(" + address + ")/test"
	db, err := sql.Open("mysql", source)
	g.Expect(err).NotTo(HaveOccurred())
	defer db.Close()
	g.Eventually(db.Ping, 2*time.Minute, 50*time.Millisecond).Should(Succeed())
	return "\ndatabase: mysql://root@" + address + "/test\nvars: {to: '" + source + "'}"
}

func TestAnEffectThatGrowsOnRepeatsIsKept(t *testing.T) {
	t.Parallel()
	s := newShop(t, "sqlite")
	s.careless = true
	g, found := NewWithT(t), s.discover(onSQLite+withSetup)
	g.Expect(found.YAML()).To(ContainSubstring("  seats:\n    when: paid\n    sql:"))
	g.Expect(notes(found.Warnings)).To(HaveKeyWithValue("seats", ContainSubstring("a second time")))
}

func TestAPaymentThatIsOnlyProcessingEarnsNothing(t *testing.T) {
	t.Parallel()
	s := newShop(t, "sqlite")
	s.paidOn = regexp.MustCompile(`^payment_intent.(succeeded|processing)$`)
	g, found := NewWithT(t), s.discover(onSQLite+withSetup)
	g.Expect(found.YAML()).To(SatisfyAll(ContainSubstring("  seats:\n    when: paid\n"), Not(ContainSubstring("processing:"))))
	g.Expect(notes(found.Warnings)).To(HaveKeyWithValue("stories", ContainSubstring("ends as processing")))
}

func TestTheStateIsFoundThoughPaymentsReachOtherOrders(t *testing.T) {
	t.Parallel()
	s := newShop(t, "sqlite")
	s.onPayment = func(s *shop, _, _ string, _ int64) {
		s.exec(`UPDATE "order" SET "payStatus" = 'settled' WHERE "payStatus" = 'open'`)
	}
	NewWithT(t).Expect(s.discover(onSQLite + withSetup).YAML()).To(ContainSubstring("pending: open\n    paid: settled\n"))
}

func TestItLooksInEveryDatabase(t *testing.T) {
	t.Parallel()
	s, other := newShop(t, "sqlite"), filepath.Join(t.TempDir(), "empty.db")
	g := NewWithT(t)
	g.Expect(os.WriteFile(other, nil, 0o600)).To(Succeed())
	keys := strings.Replace(onSQLite, "database: sqlite:{{tmp}}/shop.db", "database: sqlite:"+other+"\ndatabases: {shop: 'sqlite:{{tmp}}/shop.db'}", 1)
	found := s.discover(keys + strings.Replace(withSetup, "{sql:", "{database: shop, sql:", 1))
	g.Expect(found.YAML()).To(ContainSubstring("  # Rows in shop.seats.\n"))
	g.Expect(strings.Count(found.YAML(), "  database: shop\n")).To(Equal(5), found.YAML())
}

func TestItFindsQueueMessages(t *testing.T) {
	t.Parallel()
	needs.Docker(t)
	s := newShop(t, "sqlite")
	found := s.discover(strings.Replace(onSQLite, "vars: {", "services: [rabbitmq]\nvars: {broker: '{{rabbitmq_url}}', ", 1) + withSetup)
	NewWithT(t).Expect(found.YAML()).To(ContainSubstring(`
  order_paid:
    when: paid
    capture: amqp
    exchange: shop
    match: order.paid
    contains: "{{order}}"
`))
}

func TestWithoutSetupItDraftsTheRow(t *testing.T) {
	t.Parallel()
	g, found := NewWithT(t), newShop(t, "sqlite").discover(onSQLite)
	g.Expect(found.Empty()).To(BeTrue())
	g.Expect(found.NeedRows[0]).To(Equal(discover.Note{
		About: "order", Text: `- sql: INSERT INTO "order" (id, code, total) VALUES ({{number}}, ?, {{amount}})`,
	}))
}

func TestAStoryThatEndsByChanceDoesNotCostTheState(t *testing.T) {
	t.Parallel()
	g, s := NewWithT(t), newShop(t, "sqlite")
	s.connected = func() {
		s.exec(`CREATE TRIGGER only_once BEFORE UPDATE ON "order" WHEN NEW."payStatus" = 'void'
			AND EXISTS (SELECT 1 FROM "order" WHERE "payStatus" = 'void') BEGIN SELECT RAISE(IGNORE); END`)
	}
	found := s.discover(onSQLite + withSetup)
	g.Expect(found.State).NotTo(BeNil())
	g.Expect(found.State.Lines).To(And(ContainElement("  paid: settled"), Not(ContainElement(ContainSubstring("canceled")))))
	g.Expect(notes(found.Warnings)["order.payStatus"]).To(ContainSubstring("same story and ended as canceled"))
}
