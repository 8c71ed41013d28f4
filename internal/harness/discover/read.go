package discover

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hookvet/hookvet/scenarios"
)

// settle reads until the samples' rows and what was sent about them have not changed for some time.
func (s *study) settle(ctx context.Context, quiet time.Duration) error {
	began := time.Now()
	moved, last := began, ""
	for {
		reading := time.Now()
		now, err := s.read(ctx)
		if err != nil {
			return err
		}
		if now != last {
			if last != "" {
				s.lag = max(s.lag, reading.Sub(began))
			}
			moved, last = time.Now(), now
		} else if reading.Sub(moved) >= quiet || time.Since(began) > mostSettles*s.Contract.Settle {
			return s.Target.Died()
		}
		// Reading takes no more than half of the database's time.
		if err := pause(ctx, max(pollEvery, quiet/10, time.Since(reading))); err != nil {
			return err
		}
	}
}

// read brings the study up to date, and returns a text that changes whenever anything about a sample has.
func (s *study) read(ctx context.Context) (_ string, err error) {
	if s.found, err = s.scan(ctx, s.keys()); err != nil {
		return "", err
	}
	if s.Traits.Subject == scenarios.Subscription {
		s.linked = s.followCustomers(s.found, s.samples)
	} else {
		s.linked = s.follow(s.found, s.samples, nil)
	}
	var all strings.Builder
	for _, sample := range s.samples {
		sample.told = s.Ledger.Story(sample.subject.ID())
		for _, l := range s.linked {
			fmt.Fprintln(&all, l.rows[sample])
		}
		fmt.Fprintln(&all, s.sentCounts(sample))
	}
	return all.String(), nil
}

// sentCounts counts what each source has with each of a sample's ids.
func (s *study) sentCounts(about *sample) (counts []int) {
	for _, source := range s.sources {
		for _, name := range about.idNames {
			sent, _ := s.Target.Sent(source.Capture, about.vars[name]) // A fault shows when the probes are checked.
			counts = append(counts, len(sent))
		}
	}
	return counts
}

// keys lists the values by which the rows found so far may lead to others.
func (s *study) keys() (keys []string) {
	for _, l := range s.linked {
		for _, c := range l.where(func(c *column) bool { return (c.key || c.parent != nil) && l.role() == "" }) {
			keys = slices.AppendSeq(keys, maps.Keys(l.ownersOf(c)))
		}
	}
	return keys
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// readThrough reads once, and again for as long as the rows found lead to others in large tables.
func (s *study) readThrough(ctx context.Context) error {
	for {
		known := len(s.linked)
		if _, err := s.read(ctx); err != nil {
			return err
		}
		if len(s.linked) <= known || !slices.ContainsFunc(s.tables, func(t *table) bool { return s.active[t] && s.isSearched(t) }) {
			return nil
		}
	}
}
