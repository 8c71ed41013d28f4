package stripe

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/hookvet/hookvet/simulator"
)

// A listing names, by dotted path, the fields by which a kind can be filtered and searched.
type listing struct{ filters, searchable []string }

func listingOf(filters, searchable string) listing {
	l := listing{filters: strings.Fields("created " + filters)}
	if searchable != "" {
		l.searchable = strings.Fields("created metadata " + searchable)
	}
	return l
}

var listings = map[kind]listing{
	intentKind: listingOf("customer", "amount currency customer status"),
	chargeKind: listingOf("customer payment_intent transfer_group",
		"amount currency customer disputed refunded status billing_details.address.postal_code payment_method_details.card.last4"),
	refundKind:      listingOf("charge payment_intent", ""),
	disputeKind:     listingOf("charge payment_intent", ""),
	methodKind:      listingOf("customer type", ""),
	transactionKind: listingOf("currency source type", ""),
	sessionKind:     listingOf("customer customer_details.email payment_intent payment_link status subscription", ""),
	subscriptionKind: listingOf("collection_method current_period_end current_period_start customer plan price status test_clock",
		"canceled_at status"),
	itemKind:           listingOf("subscription", ""),
	invoiceKind:        listingOf("collection_method customer due_date status subscription", "currency customer number status subscription total"),
	invoicePaymentKind: listingOf("invoice payment.payment_intent payment.type status", ""),
	customerKind:       listingOf("email test_clock", "email name phone"),
	priceKind:          listingOf("active currency lookup_keys product recurring.interval recurring.usage_type type", "active currency lookup_key product type"),
	productKind:        listingOf("active ids shippable url", "active description name shippable url"),
	endpointKind:       listingOf("", ""),
}

// fieldOfFilter holds the filters that are not named after their field.
var fieldOfFilter = map[string]string{"lookup_keys": "lookup_key", "ids": "id", "price": "plan.id", "plan": "plan.id"}

// A place orders a list: by time, and then by the order of making.
type place struct {
	created      int64
	major, minor int
}

func (a place) compare(b place) int {
	return cmp.Or(cmp.Compare(a.created, b.created), cmp.Compare(a.major, b.major), cmp.Compare(a.minor, b.minor))
}

// A row is what a list needs to know of a resource before it is on the page.
type row struct {
	place
	id    string
	story *simulator.Story
	// hidden marks a resource that no list shows: a borrowed or deleted one.
	hidden bool
	// facets holds the fields of the kind's listing, each under its whole path.
	facets object
}

// An index keeps each story's rows until the story changes. Stories never
// change in place, so a pointer tells.
type index struct {
	mu      sync.Mutex
	shelves map[kind][]*shelf
}

type shelf struct {
	story *simulator.Story
	rows  []row
}

// rows yields every resource of a kind, from the newest subject to the oldest.
func (s *server) rows(k kind) iter.Seq[*row] {
	shelves := s.refresh(k)
	return func(yield func(*row) bool) {
		for _, shelf := range slices.Backward(shelves) {
			for i := range shelf.rows {
				if !yield(&shelf.rows[i]) {
					return
				}
			}
		}
	}
}

func (s *server) refresh(k kind) []*shelf {
	s.index.mu.Lock()
	defer s.index.mu.Unlock()
	old, stories := s.index.shelves[k], s.ledger.Stories()
	shelves := make([]*shelf, len(stories))
	for i, story := range stories {
		if i < len(old) && old[i].story == story {
			shelves[i] = old[i]
		} else {
			shelves[i] = &shelf{story, s.rowsOf(k, story)}
		}
	}
	if s.index.shelves == nil {
		s.index.shelves = map[kind][]*shelf{}
	}
	s.index.shelves[k] = shelves
	return shelves
}

func (s *server) rowsOf(k kind, story *simulator.Story) []row {
	var rows []row
	paths := slices.Concat(listings[k].filters, listings[k].searchable)
	for i, r := range s.replay(story).resources {
		h := r.head()
		if h.kind != k {
			continue
		}
		// The shape before basil is the one that has every link at the top.
		o := r.render(asyncCapture)
		facets := make(object, len(paths))
		for j, path := range paths {
			facets[j] = field{path, o.at(cmp.Or(fieldOfFilter[path], path))}
		}
		rows = append(rows, row{place{h.created, story.ID, i}, h.id, story, h.borrowed || o.get("deleted") != nil, facets})
	}
	return rows
}
