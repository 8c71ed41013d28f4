package explore

import (
	"cmp"
	"iter"
	"math/rand/v2"
	"slices"
)

// A pace is how often a fault gets a turn. Races and sweeps have the receiver
// to themselves, and a crash costs as much as a hundred ordinary stories.
type pace int

const (
	ordinary pace = iota
	occasional
	rare
	paces
)

func paceAt(story int) pace {
	switch {
	case story%128 == 0:
		return rare
	case story%6 == 0:
		return occasional
	}
	return ordinary
}

// A deck deals targets in rounds. Round n holds those in at most n stories, so
// the unseen come first, and in a round those with the shortest stories.
type deck struct {
	all, hand []*target
	round     int
}

// deal yields the rest of this round and, if the caller wants more, one further round.
func (d *deck) deal(random *rand.Rand) iter.Seq[*target] {
	return func(yield func(*target) bool) {
		if d.dealHand(yield) {
			d.refill(random)
			d.dealHand(yield)
		}
	}
}

func (d *deck) dealHand(yield func(*target) bool) bool {
	for len(d.hand) > 0 {
		t := d.hand[0]
		d.hand = d.hand[1:]
		if t.Stories <= d.round && !yield(t) {
			return false
		}
	}
	return true
}

func (d *deck) refill(random *rand.Rand) {
	d.hand = slices.DeleteFunc(slices.Clone(d.all), func(t *target) bool { return t.Unplayable })
	if len(d.hand) == 0 {
		return
	}
	d.round = slices.MinFunc(d.hand, func(a, b *target) int { return cmp.Compare(a.Stories, b.Stories) }).Stories
	random.Shuffle(len(d.hand), func(i, j int) { d.hand[i], d.hand[j] = d.hand[j], d.hand[i] })
	slices.SortStableFunc(d.hand, func(a, b *target) int { return cmp.Compare(len(a.path), len(b.path)) })
}
