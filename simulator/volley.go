package simulator

import (
	"context"
	"sync"
	"time"
)

// armPatience is how long a volley waits for its connections. A server that
// takes one request at a time cannot accept them all before the first is released.
const armPatience = 200 * time.Millisecond

// readPause lets the receiver read what was sent, so that each of its handlers
// is waiting on the last byte alone. No sign of that can be seen from outside.
const readPause = 3 * time.Millisecond

// A Volley is a set of requests, each on its own connection with the last byte
// held back, to be released at one instant.
type Volley struct {
	mu       sync.Mutex
	armed    []*Shot
	released chan struct{}
}

// Arm readies n requests, each made by prepare. After the release, fired is
// called for each on a goroutine of its own.
func Arm(ctx context.Context, n int, prepare func(i int) *Shot, fired func(i int, shot *Shot)) *Volley {
	v := &Volley{armed: make([]*Shot, n), released: make(chan struct{})}
	ready := make(chan struct{}, n)
	for i := range n {
		go func() {
			shot := prepare(i)
			shot.Arm()
			v.join(i, shot)
			ready <- struct{}{}
			<-v.released
			fired(i, shot)
		}()
	}
	patience, cancel := context.WithTimeout(ctx, armPatience)
	defer cancel()
	for range n {
		select {
		case <-ready:
		case <-patience.Done():
		}
	}
	time.Sleep(readPause)
	return v
}

// join adds a shot to the volley, or fires it alone if the volley has gone.
func (v *Volley) join(i int, shot *Shot) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.armed == nil {
		shot.Fire()
		return
	}
	v.armed[i] = shot
}

// Release sends the last bytes, in order, from one goroutine. It must be called once.
func (v *Volley) Release() {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, shot := range v.armed {
		if shot != nil {
			shot.Fire()
		}
	}
	v.armed = nil
	close(v.released)
}
