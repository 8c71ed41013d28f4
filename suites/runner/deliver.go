package runner

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
	"github.com/hookvet/hookvet/simulator"
)

// A parcel is one copy of one event on its way.
type parcel struct {
	untrue
	to *player
	// news is nil for an event that tells nothing true.
	news *news
	// copy counts the copies that one step makes; sends, all the earlier deliveries of the event.
	copy, sends  int
	repeat, late bool
	excuse       string
}

// mostInBatch is the largest batch that any provider sends.
const mostInBatch = 1000

// deliver plays a deliver step.
func (p *play) deliver(ctx context.Context, step scenarios.Deliver) error {
	if step.Forge != "" {
		// A forgery is judged by what moves after it, so all else must have come to rest.
		p.suspicious = p.suspicious || slices.ContainsFunc(p.players, (*player).moved)
		p.settle(ctx, scenarios.Expect{})
	}
	if step.Together && p.crash == nil {
		return p.race(ctx, []scenarios.Step{step})
	}
	parts := []scenarios.Deliver{step}
	if step.Real() && len(step.Events) > 1 && !step.Batch && !step.Stagger && p.crash == nil {
		// Each change is watched on its own, before the next can hide what it did.
		parts = nil
		for _, label := range step.Events {
			parts = append(parts, step)
			parts[len(parts)-1].Events = []string{label}
		}
	}
	for _, part := range parts {
		p.watchIfSuspicious(ctx)
		routes, err := p.pack(part)
		if err != nil {
			return err
		}
		if err := p.dispatch(ctx, routes); err != nil {
			return err
		}
	}
	return nil
}

// deliverRest sends the events that no step delivered or dropped, once and in order.
func (p *play) deliverRest(ctx context.Context) error {
	if !p.anyEvent((*queued).waiting) {
		return nil
	}
	p.watchIfSuspicious(ctx)
	return p.deliverWhere(ctx, (*queued).waiting)
}

func (p *play) deliverWhere(ctx context.Context, wanted func(*queued) bool) error {
	var routes []route
	for _, pl := range p.players {
		var parcels []parcel
		pl.mu.Lock()
		for _, n := range pl.news {
			for _, q := range n.events {
				if wanted(q) {
					q.dropped = false
					parcels = append(parcels, pl.wrap(n, q, q.Event, 0))
				}
			}
		}
		pl.mu.Unlock()
		routes = append(routes, p.route(parcels, scenarios.Deliver{}))
	}
	return p.dispatch(ctx, routes)
}

// A route is the deliveries that one step makes for one subject, in order.
type route []*delivery

// pack turns a step into deliveries, and takes their events off the queues.
func (p *play) pack(step scenarios.Deliver) ([]route, error) {
	var routes []route
	var all []parcel
	for _, pl := range p.players {
		parcels, err := pl.parcels(step, p.random)
		if err != nil {
			return nil, skipped{skipFor(err)}
		}
		if all = append(all, parcels...); !step.Batch {
			routes = append(routes, p.route(parcels, step))
		}
	}
	if step.Batch {
		routes = []route{p.route(all, step)}
	}
	return routes, nil
}

func (p *play) route(parcels []parcel, step scenarios.Deliver) route {
	var r route
	size := 1
	if step.Batch {
		size = mostInBatch
	}
	for len(parcels) > 0 {
		// A batch holds one copy of each event; further copies are further batches.
		var load, rest []parcel
		for i, next := range parcels {
			if len(load) == size {
				rest = append(rest, parcels[i:]...)
				break
			}
			if next.copy == parcels[0].copy {
				load = append(load, next)
			} else {
				rest = append(rest, next)
			}
		}
		turn := len(r)/max(step.Copies, 1) + load[0].to.index
		r, parcels = append(r, &delivery{id: int(p.deliveries.Add(1)), parcels: load, how: step, turn: turn}), rest
	}
	p.settled = false
	for _, d := range r {
		p.demand = scenarios.Expect{}
		for _, parcel := range d.parcels {
			p.suspicious = p.suspicious || parcel.repeat || parcel.late || parcel.news == nil || p.afterSweep || step.LoseAck || step.Together || step.Batch
			p.troubled = p.troubled || parcel.late && !parcel.repeat
		}
	}
	return r
}

func (p *player) parcels(step scenarios.Deliver, random *rand.Rand) ([]parcel, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.catchUp()
	var parcels []parcel
	if !step.Real() {
		events, err := p.untrueEvents(p.ledger.Story(p.id), p.news, step, p.ledger.Enter)
		if err != nil {
			return nil, err
		}
		for _, e := range arrange(events, step.Order, random) {
			for n := range max(step.Copies, 1) {
				parcels = append(parcels, parcel{untrue: e, to: p, copy: n, sends: n, excuse: p.excuseFor(step.Variant, e.Type)})
			}
		}
		// In a batch, a bad event travels with the good ones that it could take down.
		if !step.Batch || step.Forge != "" {
			return parcels, nil
		}
		step.Variant = ""
	}
	for _, label := range step.Events {
		n := p.news.find(label)
		if n == nil {
			continue
		}
		n.editions++
		restyled, err := p.restyle(p.ledger.Story(p.id), n, step, n.editions)
		if err != nil {
			return nil, err
		}
		for _, q := range arrange(n.pick(step.Only), step.Order, random) {
			event, ok := restyled[q]
			if restyled == nil {
				event, ok = q.Event, true
			}
			for nth := 0; ok && !q.dropped && nth < max(step.Copies, 1); nth++ {
				parcels = append(parcels, p.wrap(n, q, event, nth))
			}
		}
	}
	return parcels, nil
}

// wrap makes a parcel of a queued event. The caller holds mu.
func (p *player) wrap(n *news, q *queued, event simulator.Event, copyNumber int) parcel {
	wrapped := parcel{
		untrue: untrue{Event: event, label: n.label}, to: p, news: n, copy: copyNumber, sends: q.sends,
		repeat: q.sends > 0 || q.swept, late: p.news.overtaken(n, q),
	}
	if p.ledger.Story(p.id).Entries[n.index].On != "" {
		wrapped.excuse = "it is about an object that setup did not make"
	}
	q.sends++
	return wrapped
}

func (p *Plan) excuseFor(variant scenarios.Variant, eventType string) string {
	switch variant {
	case scenarios.Foreign, scenarios.TestMode:
		return "it is about an object that setup did not make"
	case scenarios.Malformed:
		return "it cannot be processed"
	case scenarios.UnknownType:
		if !p.contract.Subscribed || !p.subscribes(eventType) {
			return "the endpoint may not subscribe to this type"
		}
	default:
	}
	return ""
}

func arrange[E any](events []E, order scenarios.Order, random *rand.Rand) []E {
	switch order {
	case scenarios.Reverse:
		slices.Reverse(events)
	case scenarios.Shuffle:
		random.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
	}
	return events
}

// dispatch sends each route in order, and all routes at once.
func (p *play) dispatch(ctx context.Context, routes []route) error {
	routes = slices.DeleteFunc(routes, func(r route) bool { return len(r) == 0 })
	if len(routes) == 0 {
		return nil
	}
	if crash := p.crash; crash != nil && routes[0][0].how.Real() {
		p.crash = nil
		return p.strike(ctx, *crash, routes)
	}
	if routes[0][0].how.Stagger {
		p.stagger(ctx, routes)
		return nil
	}
	reads, suspicious := len(p.blocks) == 0 && p.role == "", p.suspicious
	for _, r := range routes {
		p.fly(func() {
			r.owner().noteSending()
			p.sendInOrder(ctx, r, func(d *delivery) {
				// Reading after each suspicious event catches a regression that the next one heals.
				if reads && (suspicious || d == r[len(r)-1]) && !d.how.Batch {
					r.owner().read(ctx)
				}
			})
		})
	}
	p.land(ctx)
	p.linger(ctx)
	return nil
}

func (r route) owner() *player { return r[0].parcels[0].to }

func (p *player) noteSending() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sentAt = time.Now()
}

func (p parcel) identity() history.Event {
	return history.Event{ID: p.ID, Type: p.Type, Change: p.label}
}
