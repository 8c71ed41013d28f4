package soak

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/hookvet/hookvet/internal/harness/target"
	"github.com/hookvet/hookvet/internal/harness/target/config"
	"github.com/hookvet/hookvet/internal/needs"
	"github.com/hookvet/hookvet/suites/conformance/internal/reference"
)

var (
	kills    = flag.Int("kills", 0, "how often to kill both replicas")
	restarts = flag.Int("restarts", 0, "how often to kill and restart each of Postgres and RabbitMQ")
	seed     = flag.Uint64("seed", rand.Uint64(), "fixes the order and the moments of the kills")
)

const (
	// longestCalm is the most time from one recovery to the next kill.
	longestCalm = 1500 * time.Millisecond
	// queuesSaved is the time before the first kill. RabbitMQ saves a new quorum queue's name up to a second after it
	// has confirmed the queue. Killed before that, it starts an empty one in its place, which never elects a leader.
	queuesSaved = 3 * time.Second
	// patience bounds each wait for the receiver to catch up.
	patience = 3 * time.Minute
	// replicas is the name under which the target kills the whole receiver.
	replicas = ""
)

func TestSoak(t *testing.T) {
	if *kills+*restarts == 0 {
		t.Skip("it takes minutes: make soak")
	}
	needs.Docker(t)
	g := NewWithT(t)
	reference.Install(t)
	ctx, stop := signal.NotifyContext(t.Context(), os.Interrupt, syscall.SIGTERM)
	t.Cleanup(stop)
	t.Logf("-seed=%d", *seed)

	// A kill of Postgres may swallow the answer to an insert that took effect, and the checkout tries again.
	repeatable := reference.Patch{Old: "{{created_at}})", New: "{{created_at}}) ON CONFLICT DO NOTHING"}
	// The config has no reconciler on a timer, and nothing here asks for a sweep: a loss stays lost.
	shop, err := openShop(ctx, reference.Config(t, "stripe-payment_intent.yaml", repeatable))
	g.Expect(err).NotTo(HaveOccurred())
	defer func() { g.Expect(shop.target.Close()).To(Succeed()) }()

	began := time.Now()
	customers := shop.letCustomersIn(ctx)
	defer customers.abandon()
	g.Expect(sleep(ctx, queuesSaved)).To(Succeed())
	g.Expect(strike(ctx, t, shop.target)).To(Succeed())
	g.Expect(customers.finish()).To(Succeed())

	var found census
	g.Eventually(ctx, func() (census, error) {
		found, err = shop.takeCensus(ctx)
		return found, err
	}).WithTimeout(patience).WithPolling(time.Second).Should(HaveField("Unfinished", 0))
	t.Logf("%d kills of both replicas, %d of Postgres and %d of RabbitMQ in %s", *kills, *restarts, *restarts, time.Since(began).Round(time.Second))
	t.Logf("%d payments; %d attempts, of which %d were not acknowledged", shop.payments.Load(), shop.attempts.Load(), shop.failures.Load())
	t.Logf("in the database: %+v", found)

	g.Expect(shop.failures.Load()).To(BeNumerically(">", 0), "no kill met any traffic")
	g.Expect(found).To(Equal(soundCensus(int(shop.payments.Load()))))
	g.Expect(shop.unmailed()).To(BeEmpty())
	g.Expect(shop.target.Died()).To(Succeed())
}

// strike kills and restarts the victims one by one, in random order.
func strike(ctx context.Context, t *testing.T, rig *target.Target) error {
	random := rand.New(rand.NewPCG(*seed, 0))
	victims := slices.Concat(slices.Repeat([]string{replicas}, *kills), slices.Repeat([]string{config.Postgres, config.RabbitMQ}, *restarts))
	random.Shuffle(len(victims), func(i, j int) { victims[i], victims[j] = victims[j], victims[i] })
	for i, victim := range victims {
		if err := sleep(ctx, time.Duration(random.Int64N(int64(longestCalm)))); err != nil {
			return err
		}
		if err := errors.Join(rig.Died(), rig.Kill(ctx, victim), rig.Restart(ctx, victim)); err != nil {
			return fmt.Errorf("kill %d of %d: %w", i+1, len(victims), err)
		}
		if (i+1)%20 == 0 {
			t.Logf("%d of %d done", i+1, len(victims))
		}
	}
	return nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
