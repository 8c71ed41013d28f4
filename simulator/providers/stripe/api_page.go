package stripe

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/hookvet/hookvet/simulator"
)

const (
	usualLimit = 10
	maxLimit   = 100
)

// pagingParams are the parameters of a list that filter nothing.
var pagingParams = []string{"limit", "starting_after", "ending_before", "expand"}

// A page picks the items next to a cursor out of any number, in one pass.
type page[T any] struct {
	limit  int
	cursor place
	// direction is 1 for the items older than the cursor, and -1 for the newer ones.
	direction int
	// nearest holds up to limit+1 items, the nearest to the cursor first.
	nearest []placed[T]
}

type placed[T any] struct {
	place
	item T
}

// newPage reads a call's limit and cursor. locate gives the place of an id.
func newPage[T any](c *call, k kind, after, before string, locate func(id string) (place, bool)) (*page[T], error) {
	limit, err := integer(c.params, "limit", usualLimit, 1, maxLimit)
	if err != nil {
		return nil, err
	}
	p := &page[T]{limit: int(limit), cursor: place{created: math.MaxInt64}, direction: 1}
	param, id := "starting_after", cmp.Or(after, before)
	switch {
	case id == "":
		return p, nil
	case after != "" && before != "":
		return nil, invalid("ending_before", "Send starting_after or ending_before, not both.").coded("parameters_exclusive")
	case before != "":
		param, p.direction = "ending_before", -1
	}
	var found bool
	if p.cursor, found = locate(id); found {
		return p, nil
	}
	if _, err := c.ledger.Find(id); errors.Is(err, simulator.ErrLeftover) {
		// A cursor that the receiver kept from an earlier run lies before all of this one.
		p.cursor = place{created: math.MinInt64}
		return p, nil
	}
	return nil, invalid(param, "%s", noSuch(k, id).message).coded("resource_missing")
}

func listPage[T any](c *call, k kind, locate func(id string) (place, bool)) (*page[T], error) {
	return newPage[T](c, k, c.params.Text("starting_after"), c.params.Text("ending_before"), locate)
}

// wants reports whether an item at the place would be on the page, as far as is known yet.
func (p *page[T]) wants(at place) bool {
	if p.direction*at.compare(p.cursor) >= 0 {
		return false
	}
	return len(p.nearest) <= p.limit || p.direction*at.compare(p.nearest[p.limit].place) > 0
}

// add takes an item that the page wants.
func (p *page[T]) add(at place, item T) {
	i, _ := slices.BinarySearchFunc(p.nearest, at, func(held placed[T], at place) int { return p.direction * at.compare(held.place) })
	p.nearest = slices.Insert(p.nearest, i, placed[T]{at, item})
	p.nearest = p.nearest[:min(len(p.nearest), p.limit+1)]
}

// render gives the page, newest first, and whether there is more beyond it.
func (p *page[T]) render(render func(T) object) (data []any, hasMore bool) {
	for _, held := range p.nearest[:min(len(p.nearest), p.limit)] {
		data = append(data, render(held.item))
	}
	if p.direction < 0 {
		slices.Reverse(data)
	}
	return data, len(p.nearest) > p.limit
}

// lastID is the id of a page's last item.
func lastID(data []any) string { return textOf(data[len(data)-1].(object).get("id")) }

// listLines pages through the lines of a session or an invoice, in their own order.
func (c *call) listLines(url string, lines []any) (object, error) {
	placeOf := func(i int) place { return place{minor: -i} }
	p, err := listPage[object](c, "line_item", func(id string) (place, bool) {
		i := slices.IndexFunc(lines, func(l any) bool { return l.(object).get("id") == id })
		return placeOf(i), i >= 0
	})
	if err != nil {
		return nil, err
	}
	for i, l := range lines {
		if p.wants(placeOf(i)) {
			p.add(placeOf(i), l.(object))
		}
	}
	data, hasMore := p.render(func(l object) object { return l })
	return listOf(url, data, hasMore), nil
}

func (c *call) listSessionLines(s *session) (object, error) {
	return c.listLines(s.lineItemsURL(), s.lineItems(c.shape))
}

func (c *call) listInvoiceLines(in *invoice) (object, error) {
	return c.listLines(in.linesURL(), in.lineItems(c.shape))
}
