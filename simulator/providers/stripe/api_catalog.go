package stripe

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/hookvet/hookvet/simulator"
	"github.com/hookvet/hookvet/simulator/providers/stripe/internal/form"
)

// createBeside makes a resource that is not the flow's own, for whichever subject the call names.
func (c *call) createBeside(k kind, id func(*simulator.Subject, int) string) (object, error) {
	params, err := merge(c.kept(), paramsOf(createdMark, "true"))
	if err != nil {
		return nil, err
	}
	story := c.claim()
	n := countNoted(story.Subject, k)
	w := c.amend(story.ID, func(s *simulator.Subject) { s.Notes[noteKey(k, n)] = params.Encode() })
	return w.find(id(w.subject, n)).render(c.shape), nil
}

func (c *call) createCustomer() (object, error) { return c.createBeside(customerKind, customerID) }

func (c *call) createProduct() (object, error) {
	if err := required(c.params, "name"); err != nil {
		return nil, err
	}
	if c.params.Get("default_price_data") != nil {
		return nil, unsimulated("default_price_data")
	}
	return c.createBeside(productKind, func(s *simulator.Subject, n int) string { return cmp.Or(c.params.Text("id"), productID(s, n)) })
}

func (c *call) createPrice() (object, error) {
	if err := checkPrice(c.params); err != nil {
		return nil, err
	}
	return c.createBeside(priceKind, priceID)
}

func checkPrice(params *form.Value) error {
	if params.Get("tiers") != nil || params.Get("custom_unit_amount") != nil {
		return unsimulated("prices without one fixed amount")
	}
	amount, err := strconv.ParseFloat(cmp.Or(params.Text("unit_amount"), params.Text("unit_amount_decimal")), 64)
	if inRange := amount >= 0 && amount <= maxAmount; err != nil || !inRange || params.Get("unit_amount") != nil && amount != float64(int64(amount)) {
		return invalid("unit_amount", "Invalid unit_amount: must be a whole number from 0 to %d.", maxAmount).coded("parameter_invalid_integer")
	}
	recurring := params.Get("recurring")
	if recurring != nil && !slices.Contains([]string{"day", "week", "month", "year"}, recurring.Text("interval")) {
		return invalid("recurring[interval]", "Invalid interval: must be day, week, month or year.")
	}
	const threeYears = 3 * 365
	_, err = integer(recurring, "interval_count", 1, 1, threeYears)
	return cmp.Or(required(params, "currency"), err)
}

func (c *call) updatePrice(p *price) (object, error) {
	if p.number == unnumbered || !p.inLedger() {
		return nil, unsimulated("updating a price that the app did not create")
	}
	if fixed := c.kept().Without("active", "lookup_key", "metadata", "nickname", "tax_behavior", "transfer_lookup_key").Names(); len(fixed) > 0 {
		return nil, unsimulated("changing a price's " + fixed[0])
	}
	return c.update(p)
}

// createEndpoint gives out the config's secret, so that an app that registers itself can verify what we send.
func (c *call) createEndpoint() (object, error) {
	if err := required(c.params, "url", "enabled_events"); err != nil {
		return nil, err
	}
	o, err := c.createBeside(endpointKind, endpointID)
	return o.with("secret", c.secret), err
}
