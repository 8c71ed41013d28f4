package engine

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/hookvet/hookvet/internal/harness/delivery"
	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/simulator"
)

// A Delivery is one request of a play, with what has become of it so far.
type Delivery struct {
	delivery.Delivery
	id   int
	play *Play
	// owner is nil for a subject that is not followed.
	owner *Subject

	// These belong to the one attempt in flight, or else to the owner's lock.
	tries int
	last  *Attempt
	retry
}

// Tries is how many attempts have ended.
func (d *Delivery) Tries() int { return d.tries }

// Owner is the subject that the delivery is about, or the first of them.
func (d *Delivery) Owner() *Subject { return d.owner }

// eachSubject calls f with each subject in the delivery, and its items.
func (d *Delivery) eachSubject(f func(*Subject, []delivery.Item)) {
	for items := d.Items; len(items) > 0; {
		n := slices.IndexFunc(items, func(item delivery.Item) bool { return item.Subject != items[0].Subject })
		if n < 0 {
			n = len(items)
		}
		f(d.play.Subject(items[0].Subject), items[:n])
		items = items[n:]
	}
}

// An Attempt is one try of a delivery, sealed and addressed.
type Attempt struct {
	// Cold says that the replica has not answered since its start.
	Cold bool
	// Reply is set once the attempt has ended.
	Reply simulator.Reply

	delivery *Delivery
	endpoint *endpoint
	request  simulator.Request
	// wanted is history.Attempt.Wanted.
	wanted string
}

// Seal makes the delivery's next attempt.
func (d *Delivery) Seal() *Attempt {
	p := d.play
	to, turn := p.endpoints[(d.Turn+d.Items[0].Sends+d.tries)%len(p.endpoints)], p.program.Turn
	sealer := delivery.Sealer{Provider: p.Provider, Secret: p.Config.Secret, Level: turn % max(p.Traits.BatchLevels, 1), NewKeyFirst: turn%2 == 0}
	return &Attempt{Cold: !to.warm.Load(), delivery: d, endpoint: to, request: sealer.Seal(&d.Delivery, d.tries, to.address)}
}

// Prepare opens the attempt's connection.
func (a *Attempt) Prepare(ctx context.Context, sender *simulator.Sender) *simulator.Shot {
	return sender.Prepare(ctx, a.endpoint.URL, a.request)
}

// Try makes one attempt when its turn has come, and waits for its end.
func (d *Delivery) Try(ctx context.Context) simulator.Reply {
	p := d.play
	leave, err := p.admit(ctx, p.program.Alone)
	if err != nil {
		return simulator.Reply{}
	}
	defer leave()
	if p.limiter.Pace(ctx) != nil {
		return simulator.Reply{}
	}
	sender := p.Sender
	// A kept connection may break, and only true news is tried again.
	if kept := p.keepAlive.Load(); kept != nil && p.lastShared < 0 && d.How.Real() && !d.How.LoseAck && d.tries == 0 {
		sender = kept
	}
	a := d.Seal()
	shot := a.Prepare(ctx, sender)
	if shot.Fire(); d.tries == 0 {
		p.noteSent()
	}
	if a.Await(ctx, shot, nil); !a.Cold && !p.inFault.Load() && a.Reply.Err == nil || a.Reply.TimedOut {
		p.limiter.Note(a.Reply)
	}
	return a.Reply
}

// Await takes the answer to a fired attempt, and records it. answered, if not nil, is called the moment its status is known.
func (a *Attempt) Await(ctx context.Context, shot *simulator.Shot, answered func(status int)) {
	d, p := a.delivery, a.delivery.play
	hangsUp := d.How.LoseAck && d.tries == 0
	if hangsUp {
		a.Reply = shot.HangUp()
	} else {
		p.health.noteRequest()
		a.Reply = shot.Await(ctx, answered)
	}
	if ctx.Err() != nil {
		return
	}
	if !a.Reply.Acked && a.Reply.Status/100 == 2 {
		a.wanted, a.Reply.Acked = acknowledgement(p.Traits), p.standsForAck(a.Reply.Status)
	}
	if a.Reply.Status != 0 {
		a.endpoint.warm.Store(true)
	}
	if !hangsUp {
		p.health.noteReply(a.Reply, a.endpoint)
	}
	if a.Reply.Status == http.StatusTooManyRequests {
		p.limiter.NoteThrottled(a.Reply)
	}
	for _, item := range d.Items {
		if a.Reply.Acked && d.How.Forge == "" {
			p.Ledger.Acknowledge(item.ID)
		}
	}
	if p.id != 0 {
		a.record(hangsUp)
	}
}

// record records the attempt for each subject in it.
func (a *Attempt) record(hungUp bool) {
	d, p, reply := a.delivery, a.delivery.play, a.Reply
	body := string(a.request.Body)
	if d.tries == 0 || reply.Acked {
		p.noteSent()
	}
	d.eachSubject(func(s *Subject, items []delivery.Item) {
		r := &history.Attempt{
			Delivery: d.id, Try: d.tries + 1, Forge: string(d.How.Forge), Variant: string(d.How.Variant), Batch: len(d.Items) > 1,
			Cold: a.Cold, URL: a.request.Address(a.endpoint.URL).Redacted(), Headers: a.headers(), Body: body,
			Sent: reply.Sent.UTC(), Took: reply.Took, Status: reply.Status, Reply: string(reply.Body),
			Acked: reply.Acked, HungUp: hungUp, TimedOut: reply.TimedOut, Blocks: p.Traits.Blocks(reply), Wanted: a.wanted,
			GivenUp: !reply.Acked && d.How.Forge == "" && !a.isRetried(d.tries+1),
		}
		for _, item := range items {
			r.Events, r.Repeat, r.Late = append(r.Events, item.Identity), r.Repeat || item.Repeat, r.Late || item.Late
			if item.Late && !item.Repeat {
				p.noteTrouble()
			}
		}
		if reply.Err != nil {
			r.Error = reply.Err.Error()
		} else if reply.Location != "" && r.Reply == "" {
			r.Reply = "Location: " + reply.Location
		}
		s.mu.Lock()
		s.answered = time.Now()
		s.recordLocked(&history.Record{Attempt: r})
		s.mu.Unlock()
	})
	d.owner.mu.Lock()
	defer d.owner.mu.Unlock()
	d.tries, d.last = d.tries+1, a
	if reply.Acked {
		// What the subject's other deliveries were refused for may have come.
		d.owner.hastenLocked()
	}
}

func (a *Attempt) headers() map[string]string {
	headers := make(map[string]string, len(a.request.Header))
	for name, values := range a.request.Header {
		headers[name] = strings.Join(values, ", ")
		if strings.EqualFold(name, a.delivery.play.Traits.SecretHeader) {
			headers[name] = history.Redacted
		}
	}
	return headers
}
