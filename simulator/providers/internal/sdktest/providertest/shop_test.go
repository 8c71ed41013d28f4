package providertest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// news is what a webhook or a lookup says of one payment or message.
type news struct {
	// key is the same for all copies of one piece of news.
	key string
	// id is the provider's; order is ours, if the news names it.
	id, order string
	state     string
	paid      int64
	currency  string
	// version rises with each change, at a gateway where a payment that failed can be tried again.
	version int64
	// refunds holds amounts by refund id, or the running total under no id. A failed refund is negative.
	refunds map[string]int64
}

// follows reports whether news comes after other news of the same payment.
func (n news) follows(other news) bool {
	return cmp.Or(cmp.Compare(n.version, other.version), slices.Index(progress, n.state)-slices.Index(progress, other.state)) > 0
}

// progress ranks the states of payments and of messages. No news leads down it.
var progress = []string{"pending", "processing", "sent", "failed", "authorized", "canceled", "paid", "received", "delivered", "read", "disputed", captureFailed}

// captureFailed is a payment that failed after it was reported as authorized or paid.
const captureFailed = "capture failed"

// earning reports whether a state earns the shop's one effect.
func earning(state string) bool {
	return slices.Index(progress, state) >= slices.Index(progress, "paid") && state != captureFailed
}

// A flaw is a part that the shop goes without.
type flaw string

const (
	noDeduplication flaw = "no deduplication"
	noGuard         flaw = "no guard"
	keyedOnObject   flaw = "deduplicates on the object's id"
	noCapture       flaw = "no capture"
	keyAlone        flaw = "deduplicates by the key alone"
	firstTerms      flaw = "keeps the first terms"
)

type record struct {
	Order, ID, Currency string
	Amount              int64

	// latest holds the news of each of the order's payments, by its id.
	latest  map[string]news
	paid    int64
	refunds map[string]int64
	effects int
}

// state is that of the payment which has got furthest. One that ended with no money gives way to any other.
func (r *record) state() (shown string) {
	rank := func(state string) int {
		if ended := slices.Index([]string{"", "pending", "failed", "canceled"}, state); ended >= 0 {
			return ended
		}
		return len(progress) + slices.Index(progress, state)
	}
	for _, n := range r.latest {
		if rank(n.state) > rank(shown) {
			shown = n.state
		}
	}
	return shown
}

// A shop is a receiver that keeps everything in memory, and shares no code with the simulator.
type shop struct {
	dialect
	flaw flaw

	mu      sync.Mutex
	api     api
	records map[string]*record
	seen    map[string]bool
}

func (d dialect) serve(f flaw) http.Handler {
	s := &shop{dialect: d, flaw: f, records: map[string]*record{}, seen: map[string]bool{}}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /webhook", s.webhook)
	mux.HandleFunc("POST /orders", s.create)
	mux.HandleFunc("GET /orders/{name}", s.show)
	mux.HandleFunc("POST /sweep/{name}", func(w http.ResponseWriter, r *http.Request) {
		found, err := s.fetch(s.provider(), r.PathValue("name"))
		s.take(w, found, err)
	})
	mux.HandleFunc("POST /settings", func(_ http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.api = api(r.FormValue("api"))
	})
	return mux
}

func (s *shop) provider() api {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.api
}

func (s *shop) webhook(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	d := delivery{Request: r, body: body, api: s.provider()}
	if err != nil || !s.verify(d) {
		http.Error(w, "not genuine", http.StatusUnauthorized)
		return
	}
	defer fmt.Fprint(w, "OK")
	if !d.has(s.ours) {
		return
	}
	told := s.parse(d)
	if s.capture != nil && told.state == "authorized" && s.flaw != noCapture {
		if err := s.capture(d.api, told); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
	}
	if !s.thin {
		s.take(w, []news{told}, nil)
		return
	}
	found, err := s.fetch(d.api, told.id)
	for i := range found {
		found[i].key = told.key
	}
	s.take(w, found, err)
}

func (s *shop) take(w http.ResponseWriter, found []news, err error) {
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, n := range found {
		if s.flaw == keyedOnObject {
			n.key = n.id
		}
		if n.state == "received" && s.records[n.id] == nil {
			s.records[n.id] = &record{latest: map[string]news{}}
		}
		r := s.records[cmp.Or(n.order, n.id)]
		if r == nil || n.state == "" || n.key != "" && s.seen[n.key] && s.flaw != noDeduplication {
			continue
		}
		s.seen[n.key] = true
		s.apply(r, n)
	}
}

func (s *shop) apply(r *record, n news) {
	if n.currency != "" && (!strings.EqualFold(n.currency, r.Currency) || n.paid != 0 && n.paid < r.Amount) {
		return
	}
	if earning(n.state) && (r.effects == 0 || s.flaw == noDeduplication || s.flaw == keyAlone) {
		r.effects++
	}
	if s.flaw == noGuard {
		r.latest, r.refunds = map[string]news{}, nil
	}
	if n.follows(r.latest[n.id]) {
		r.latest[n.id] = n
	}
	if earning(n.state) {
		r.paid = max(r.paid, n.paid)
	}
	if r.refunds == nil {
		r.refunds = map[string]int64{}
	}
	for id, amount := range n.refunds {
		if amount < 0 || r.refunds[id] >= 0 && amount > r.refunds[id] {
			r.refunds[id] = amount
		}
	}
}

func (s *shop) create(w http.ResponseWriter, r *http.Request) {
	created := &record{latest: map[string]news{"": {state: "pending"}}}
	if err := json.NewDecoder(r.Body).Decode(created); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.records[created.Order], s.records[cmp.Or(created.ID, created.Order)] = created, created
}

func (s *shop) show(w http.ResponseWriter, req *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := cmp.Or(s.records[req.PathValue("name")], &record{})
	state, refunded := r.state(), int64(0)
	for _, amount := range r.refunds {
		refunded += max(amount, 0)
	}
	if state == "paid" && refunded > 0 {
		if state = "partially_refunded"; refunded == r.Amount {
			state = "refunded"
		}
	}
	if state == captureFailed {
		state = "failed"
	}
	fmt.Fprintf(w, `{"state": %q, "effects": %d, "paid": %d, "refunded": %d}`, state, r.effects, r.paid, refunded)
}
