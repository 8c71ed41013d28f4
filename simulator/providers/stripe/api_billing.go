package stripe

import (
	"cmp"
	"slices"

	"github.com/hookvet/hookvet/scenarios"
	"github.com/hookvet/hookvet/simulator"
	"github.com/hookvet/hookvet/simulator/providers/stripe/internal/form"
)

const (
	maxLines    = 100
	maxQuantity = 999_999
)

func (c *call) createSession() (object, error) {
	switch mode := cmp.Or(c.params.Text("mode"), "payment"); {
	case mode == "payment" && c.flow != checkoutFlow:
		return nil, wrongFlow("a Checkout Session for a payment", "flow: checkout")
	case mode == "subscription" && (c.flow != subscriptionFlow || !c.hosted):
		return nil, wrongFlow("a Checkout Session for a subscription", "flow: subscription, with the option via: checkout")
	case mode != "payment" && mode != "subscription":
		return nil, unsimulated("a Checkout Session in mode " + mode)
	}
	return c.createWithLines("line_items")
}

func (c *call) createSubscription() (object, error) {
	if c.flow != subscriptionFlow || c.hosted {
		return nil, wrongFlow("a subscription", "flow: subscription, with the option via: api")
	}
	if err := required(c.params, "customer"); err != nil {
		return nil, err
	}
	return c.createWithLines("items")
}

// createWithLines makes the flow's session or subscription from the lines in a parameter.
func (c *call) createWithLines(param string) (object, error) {
	items, err := listParam(c.params, param)
	if err != nil {
		return nil, err
	}
	story := c.claim()
	w := c.newWorld(story, "")
	lines := make([]line, len(items))
	for i, params := range items {
		// The subject's price_id names the first price that the app makes, here or before.
		id := priceID(w.subject, countNoted(w.subject, priceKind)+i)
		if lines[i], err = c.readLine(w, params, line{Quantity: 1}, id); err != nil {
			return nil, err
		}
	}
	if err := c.checkLines(param, lines); err != nil {
		return nil, err
	}
	payer := c.buyer()
	if payer.ID == "" && (c.flow == subscriptionFlow || c.params.Text("customer_creation") == "always") {
		payer.ID, payer.Pending = customerID(w.subject, 0), true
	}
	return c.adopt(story, total(lines), lines[0].Price.Currency, lines, payer).render(c.shape), nil
}

// readLine lays an item's parameters over a line. A price made on the spot gets the given id.
func (c *call) readLine(w *world, params *form.Value, l line, id string) (line, error) {
	var err error
	if l.Quantity, err = integer(params, "quantity", l.Quantity, 0, maxQuantity); err != nil {
		return l, err
	}
	switch named := cmp.Or(params.Text("price"), params.Text("plan")); {
	case params.Get("price_data") != nil:
		l.Price, err = termsFrom(id, params.Get("price_data")), checkPrice(params.Get("price_data"))
	case named != "":
		// A price that was not made here comes from the app's settings, and costs the subject's amount.
		l.Price = w.madeUpTerms(named)
		r, _ := c.owned(named)
		if known, ok := r.(*price); ok {
			l.Price = known.terms
		}
	case l.Price.ID == "":
		return l, missing("price")
	}
	if r, _ := c.owned(l.Price.Product); r != nil {
		l.Price.Name = cmp.Or(textOf(r.render(c.shape).get("name")), l.Price.Name)
	}
	return l, err
}

func (c *call) checkLines(param string, lines []line) error {
	recurs := slices.ContainsFunc(lines, func(l line) bool { return l.Price.Interval != "" })
	switch {
	case len(lines) == 0:
		return missing(param)
	case len(lines) > maxLines:
		return invalid(param, "At most %d items can be given.", maxLines)
	case slices.ContainsFunc(lines, func(l line) bool { return l.Price.Currency != lines[0].Price.Currency }):
		return invalid(param, "All prices must be in one currency.")
	case recurs != (c.flow == subscriptionFlow):
		return invalid(param, "A subscription needs a recurring price, and a payment can have none.")
	case total(lines) > maxAmount:
		return invalid(param, "The total is more than %d.", maxAmount).coded("amount_too_large")
	case total(lines) == 0:
		return unsimulated("orders that cost nothing")
	}
	return nil
}

func (c *call) expireSession(s *session) (object, error) {
	if s.status != "open" {
		return nil, refused("", "Only an open Checkout Session can be expired. This one is %s.", s.status)
	}
	if c.flow == subscriptionFlow {
		return c.perform(s, scenarios.Change{Verb: scenarios.Expire})
	}
	return c.perform(s, scenarios.Change{Verb: scenarios.Cancel})
}

func (c *call) cancelSubscription(s *subscription) (object, error) {
	if s.endedAt != 0 {
		return nil, noSuch(subscriptionKind, s.id)
	}
	if err := c.note(s, c.kept()); err != nil {
		return nil, err
	}
	if s.status == "incomplete" {
		return c.perform(s, scenarios.Change{Verb: scenarios.Expire})
	}
	return c.perform(s, scenarios.Change{Verb: scenarios.Cancel})
}

func (c *call) updateSubscription(s *subscription) (object, error) {
	for _, param := range []string{"pause_collection", "trial_end"} {
		if c.params.Get(param) != nil {
			return nil, unsimulated("changing a subscription's " + param)
		}
	}
	if s.endedAt != 0 && len(c.kept().Without("metadata", "cancellation_details").Names()) > 0 {
		return nil, refused("", "A subscription that has ended can change only its metadata and cancellation_details.")
	}
	if c.params.Get("items") == nil {
		return c.update(s)
	}
	plan := s.w.story.Truth.Object(s.number).Plan + 1
	lines, err := c.changedLines(s, plan)
	if err == nil {
		err = c.note(s, c.kept().Without("items"))
	}
	if err == nil {
		_, err = c.grant(s, scenarios.Change{Verb: scenarios.ChangePlan}, func(subject *simulator.Subject) {
			writeNote(subject, planKey(s.number, plan), lines)
		})
	}
	if err != nil {
		return nil, err
	}
	return c.fresh(s)
}

// changedLines is a subscription's lines after the call's items are changed, added or deleted.
func (c *call) changedLines(s *subscription, plan int) ([]line, error) {
	changes, err := listParam(c.params, "items")
	if err != nil {
		return nil, err
	}
	lines := s.lines()
	for n, params := range changes {
		id := params.Text("id")
		i := slices.IndexFunc(s.items, func(it *item) bool { return it.id == id })
		if i < 0 && id != "" {
			return nil, noSuch(itemKind, id)
		}
		if i < 0 {
			i, lines = len(lines), append(lines, line{Quantity: 1})
		}
		if params.Bool("deleted") {
			lines[i] = line{}
		} else if lines[i], err = c.readLine(s.w, params, lines[i], s.planPriceID(plan, n)); err != nil {
			return nil, err
		}
	}
	lines = slices.DeleteFunc(lines, func(l line) bool { return l.Price.ID == "" })
	return lines, c.checkLines("items", lines)
}
