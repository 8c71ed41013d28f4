package service

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/Shopify/toxiproxy/v2/toxics"
	"github.com/rs/zerolog"

	"github.com/hookvet/hookvet/internal/gate"
)

// latency is what a slowed service adds in each direction.
const latency = 25 * time.Millisecond

func init() { toxics.Register("gate", new(gateToxic)) }

// A relay forwards a free loopback port to a server, through a gate.
type relay struct {
	proxy   *toxiproxy.Proxy
	stopped chan struct{}
}

func startRelay(upstream string, g *gate.Gate) (*relay, error) {
	server := toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop())
	r := &relay{toxiproxy.NewProxy(server, upstream, "127.0.0.1:0", upstream), make(chan struct{})}
	for _, direction := range []string{"upstream", "downstream"} {
		added, err := r.proxy.Toxics.AddToxicJson(strings.NewReader(fmt.Sprintf(`{"type": "gate", "stream": %q}`, direction)))
		if err != nil {
			return nil, err
		}
		added.Toxic = &gateToxic{g, r.stopped}
	}
	return r, r.proxy.Start()
}

func (r *relay) address() string { return r.proxy.Listen }

func (r *relay) stop() {
	r.proxy.Stop()
	close(r.stopped)
}

// gateToxic drops a connection that is used while the gate is cut, and delays
// its data while the gate is held. Unlike toxiproxy's own toxics, it thereby
// tells whether the receiver ran into the fault.
type gateToxic struct {
	gate    *gate.Gate
	stopped <-chan struct{}
}

// GetBufferSize lets chunks wait side by side, so that latency does not add up.
func (*gateToxic) GetBufferSize() int { return 1024 }

func (t *gateToxic) Pipe(stub *toxics.ToxicStub) {
	for chunk := range stub.Input {
		if t.gate.Refuses() {
			break
		}
		delay, cancel := context.WithDeadline(context.Background(), chunk.Timestamp.Add(latency))
		t.gate.Wait(delay)
		cancel()
		select {
		case stub.Output <- chunk:
		case <-t.stopped: // a link whose write has failed takes no more
		}
	}
	stub.Close()
	for range stub.Input {
		// The link's reader ends only if its last chunks are taken.
	}
}
