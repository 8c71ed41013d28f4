package receiver

// A ladder ranks the states of one thing by progress. News is judged by rank,
// never by arrival or timestamp: providers promise no order, and their
// one-second clocks tie.
type ladder map[string]int

const (
	pending    = "pending"
	processing = "processing"
	failed     = "failed"
	authorized = "authorized"
	canceled   = "canceled"
	paid       = "paid"

	accepted  = "accepted"
	sent      = "sent"
	delivered = "delivered"
	read      = "read"
)

var (
	// A customer may try again after a decline, and a delayed method may fail,
	// so failed and processing can follow each other either way. Paid is above
	// canceled because another payment intent can still pay the order.
	paymentLadder = ladder{pending: 0, processing: 1, failed: 1, authorized: 2, canceled: 3, paid: 4}

	// A message that reached the phone did not fail, whatever else is reported.
	messageLadder = ladder{accepted: 0, sent: 1, failed: 2, delivered: 3, read: 4}
)

type ruling int

const (
	repeated ruling = iota // we are there already
	stale                  // we are past it
	unclear                // either may be the later one; only the provider knows
	advance
)

// guard rules on news that something in state from is now in state to.
func (l ladder) guard(from, to string) ruling {
	switch {
	case from == to:
		return repeated
	case l[to] < l[from]:
		return stale
	case l[to] == l[from]:
		return unclear
	default:
		return advance
	}
}
