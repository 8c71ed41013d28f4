package practice

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stripe/stripe-go/v85/webhook"

	"github.com/hookvet/hookvet/receiver/internal/whatsapp"
	"github.com/hookvet/hookvet/receiver/practice/internal/store"
)

const (
	testSecret  = "whsec_test"
	testAccount = "106540352242922"
)

// rig is a running receiver, with a stand-in for the provider's API and the downstream service.
type rig struct {
	t     *testing.T
	entry Entry
	env   settings
	store *store.Store
	sql   *sql.DB
	url   string
	stop  func()
	// replies maps a path of the stand-in to its body. Any other path gets a 500.
	replies sync.Map
}

func newRig(t *testing.T, entryName, flow string) *rig {
	t.Helper()
	r := &rig{t: t}
	outside := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		reply, ok := r.replies.Load(request.URL.Path)
		if !ok {
			w.WriteHeader(http.StatusInternalServerError)
			return
		}
		_, _ = fmt.Fprint(w, reply)
	}))
	t.Cleanup(outside.Close)
	r.env = settings{
		database: filepath.Join(t.TempDir(), "my shop?.db"), secret: testSecret, account: testAccount,
		apiURL: outside.URL, sinkURL: outside.URL, smtpAddr: outside.Listener.Addr().String(),
	}
	r.entry = must(choose(entryName, "", flow))
	r.start()
	t.Cleanup(func() { r.stop() })
	return r
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (r *rig) start() {
	ctx, cancel := context.WithCancel(r.t.Context())
	r.store = must(store.Open(ctx, r.env.database))
	r.sql = must(sql.Open("sqlite", "file:"+strings.ReplaceAll(r.env.database, "?", "%3F")+"?_pragma=busy_timeout(10000)"))
	listener := must(new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0"))
	r.url = "http://" + listener.Addr().String()
	served := make(chan error)
	go func() {
		served <- newApp(r.entry, r.env, r.store, slog.New(slog.DiscardHandler)).serve(ctx, listener, 0)
	}()
	r.stop = func() {
		cancel()
		if err := <-served; err != nil {
			r.t.Error(err)
		}
		_, _ = r.store.Close(), r.sql.Close()
	}
}

// order stores an order for 20.00 euros whose object and customer are named after it.
func (r *rig) order(id string) {
	must(r.store.Save(store.Order{
		ID: id, Status: statusNew, Amount: 2000, Currency: "eur", Email: "a@example.com", Object: "obj_" + id, Customer: "cus_" + id,
	}))
}

// deliver posts a body signed for both providers, and returns the status.
func (r *rig) deliver(body string) int { return r.deliverSigned(body, testSecret) }

func (r *rig) deliverSigned(body, secret string) int {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(body))
	return r.post("/webhook", body, http.Header{
		stripeSignature:          {webhook.GenerateTestSignedPayload(&webhook.UnsignedPayload{Payload: []byte(body), Secret: secret}).Header},
		whatsapp.SignatureHeader: {fmt.Sprintf("sha256=%x", mac.Sum(nil))},
	})
}

func (r *rig) post(path, body string, header http.Header) int {
	request := must(http.NewRequestWithContext(r.t.Context(), http.MethodPost, r.url+path, strings.NewReader(body)))
	request.Header = header
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		r.t.Error(err)
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func (r *rig) query(query string, args ...any) (value string) {
	r.t.Helper()
	if err := r.sql.QueryRowContext(r.t.Context(), query, args...).Scan(&value); err != nil {
		r.t.Fatal(err)
	}
	return value
}

// drained waits until no row of the query is left.
func (r *rig) drained(rows string) {
	r.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); r.query("SELECT count(*) FROM "+rows) != "0"; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("still rows in %s", rows)
		}
	}
}

// expect checks "STATUS refunded benefits" once the inbox is empty.
func (r *rig) expect(id, want string) {
	r.t.Helper()
	r.drained("inbox WHERE body IS NOT NULL")
	const summary = "SELECT status || ' ' || refunded || ' ' || (SELECT count(*) FROM benefits WHERE order_id = id) FROM orders WHERE id = ?"
	if got := r.query(summary, id); got != want {
		r.t.Errorf("order %s is %q, want %q", id, got, want)
	}
}

func stripeBody(id, kind, object string) string {
	return fmt.Sprintf(`{"id":%q,"object":"event","type":%q,"created":1700000000,"livemode":true,"data":{"object":%s}}`, id, kind, object)
}

func stripeObject(order, fields string) string {
	return fmt.Sprintf(`{"id":"obj_%s","payment_intent":"obj_%[1]s","currency":"eur","metadata":{"order_id":%[1]q},%s}`, order, fields)
}

func succeeded(order string) string {
	return stripeBody("evt_paid_"+order, intentSucceeded, stripeObject(order, `"status":"succeeded","amount_received":2000`))
}

func whatsAppBody(number string, values ...string) string {
	var entries []string
	for _, value := range values {
		entries = append(entries, fmt.Sprintf(`{"changes":[{"field":"messages","value":{"metadata":{"phone_number_id":%q},%s}}]}`, number, value))
	}
	return `{"entry":[` + strings.Join(entries, ",") + `]}`
}
