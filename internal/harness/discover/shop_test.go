package discover_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	_ "github.com/go-sql-driver/mysql"
	_ "github.com/jackc/pgx/v5/stdlib"
	amqp "github.com/rabbitmq/amqp091-go"
	_ "modernc.org/sqlite"
)

// shopSchema has numbered keys, a reserved word for a name, a grandchild of the order, and tables that are no business rows.
const shopSchema = `
CREATE TABLE products (id integer PRIMARY KEY, sold integer);
CREATE TABLE "order" (id SERIAL, code varchar(40) NOT NULL, total integer NOT NULL, product_id integer, "payStatus" varchar(20) DEFAULT 'open');
CREATE TABLE payments (id SERIAL, "orderId" integer, intent varchar(60), amount decimal(10, 2));
CREATE TABLE seats (label varchar(60) PRIMARY KEY, bought_with integer, FOREIGN KEY (bought_with) REFERENCES payments (id));
CREATE TABLE wallets (email varchar(99) PRIMARY KEY, cents integer);
CREATE TABLE requests (body text);
CREATE TABLE audit_log (code varchar(40));
CREATE TABLE history_entry (code varchar(40));
CREATE TABLE visits (code varchar(40));
CREATE TABLE metrics (hits integer);
INSERT INTO products VALUES (1, 0)`

// history is how many earlier payments the shop has: enough for their tables not to be read whole.
const history = 2100

// A shop is a receiver on any of the three databases. It connects when a config's before tells it where.
type shop struct {
	*httptest.Server
	t      testing.TB
	driver string
	// careless has it book a seat for every copy of an event.
	careless bool
	// onPayment, if set, is called for every copy of a payment's event.
	onPayment func(s *shop, order, email string, amount int64)
	// paidOn matches the types of event that it takes for a payment.
	paidOn *regexp.Regexp
	// connected, if set, is called once the tables are there.
	connected func()

	mu    sync.Mutex
	db    *sql.DB
	queue *amqp.Channel
	seats int
	// told holds what the config's before has passed on.
	told url.Values
}

func newShop(t testing.TB, driver string) *shop {
	t.Helper()
	s := &shop{t: t, driver: driver, paidOn: regexp.MustCompile(`^payment_intent.succeeded$`)}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /connect", s.connect)
	routes.HandleFunc("POST /hook", s.receive)
	s.Server = httptest.NewServer(routes)
	t.Cleanup(func() {
		if s.Close(); s.db != nil {
			_ = s.db.Close()
		}
	})
	return s
}

func (s *shop) connect(_ http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var err error
	if s.db, err = sql.Open(s.driver, r.FormValue("to")); err != nil {
		s.t.Error(err)
		return
	}
	s.told = r.Form
	if broker := r.FormValue("broker"); broker != "" {
		s.declareExchange(broker)
	}
	serial := map[string]string{"sqlite": "integer PRIMARY KEY", "pgx": "serial PRIMARY KEY", "mysql": "integer AUTO_INCREMENT PRIMARY KEY"}
	for statement := range strings.SplitSeq(strings.ReplaceAll(shopSchema, "SERIAL", serial[s.driver]), ";") {
		s.exec(statement)
	}
	var payments, seats []string
	for i := range history {
		payments, seats = append(payments, "(1)"), append(seats, fmt.Sprintf("('old-%d', %d)", i, i+1))
	}
	s.exec("INSERT INTO payments (amount) VALUES " + strings.Join(payments, ","))
	s.exec("INSERT INTO seats VALUES " + strings.Join(seats, ","))
	if s.connected != nil {
		s.connected()
	}
}

func (s *shop) declareExchange(broker string) {
	conn, err := amqp.Dial(broker)
	if err == nil {
		s.t.Cleanup(func() { _ = conn.Close() })
		s.queue, err = conn.Channel()
	}
	if err == nil {
		err = s.queue.ExchangeDeclare("shop", amqp.ExchangeTopic, true, false, false, false, nil)
	}
	if err != nil {
		s.t.Error(err)
	}
}

// exec returns how many rows a statement changed.
func (s *shop) exec(statement string, args ...any) int64 {
	for i := 1; s.driver == "pgx" && i <= len(args); i++ {
		statement = strings.Replace(statement, "?", "$"+strconv.Itoa(i), 1)
	}
	if s.driver == "mysql" {
		statement = strings.ReplaceAll(statement, `"`, "`")
	}
	result, err := s.db.Exec(statement, args...)
	if err != nil {
		s.t.Errorf("%.80s: %v", statement, err)
		return 0
	}
	changed, _ := result.RowsAffected()
	return changed
}

func (s *shop) receive(w http.ResponseWriter, r *http.Request) {
	var event struct {
		Type string
		Data struct {
			Object struct {
				ID       string
				Amount   int64
				Refunded int64 `json:"amount_refunded"`
				Metadata map[string]string
			}
		}
	}
	body, _ := io.ReadAll(r.Body)
	if err := json.Unmarshal(body, &event); err != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	intent, code := event.Data.Object, event.Data.Object.Metadata["order_id"]
	s.exec("INSERT INTO requests VALUES (?)", string(body))
	s.exec("INSERT INTO metrics VALUES (1)")
	s.exec("INSERT INTO visits VALUES (?)", code)
	if event.Type == "charge.refunded" {
		s.exec("UPDATE wallets SET cents = ? WHERE email = ?", intent.Amount-intent.Refunded, intent.Metadata["email"])
	}
	if event.Type == "payment_intent.canceled" {
		s.exec(`UPDATE "order" SET "payStatus" = 'void' WHERE code = ?`, code)
	}
	if !s.paidOn.MatchString(event.Type) {
		return
	}
	s.exec("INSERT INTO audit_log VALUES (?)", code)
	s.exec("INSERT INTO history_entry VALUES (?)", code)
	first := s.exec(`UPDATE "order" SET "payStatus" = 'settled' WHERE code = ? AND "payStatus" <> 'settled'`, code) > 0
	if first {
		s.exec(`INSERT INTO payments ("orderId", intent, amount) VALUES ((SELECT id FROM "order" WHERE code = ?), ?, ?)`, code, intent.ID, float64(intent.Amount)/100)
		s.exec("INSERT INTO wallets VALUES (?, ?)", intent.Metadata["email"], intent.Amount)
	}
	if first && s.queue != nil {
		if err := s.queue.Publish("shop", "order.paid", false, false, amqp.Publishing{Body: []byte(code)}); err != nil {
			s.t.Error(err)
		}
	}
	if s.onPayment != nil {
		s.onPayment(s, code, intent.Metadata["email"], intent.Amount)
	}
	if s.seats++; first || s.careless {
		s.exec("INSERT INTO seats VALUES (?, (SELECT id FROM payments WHERE intent = ?))", "seat-"+strconv.Itoa(s.seats), intent.ID)
	}
}
