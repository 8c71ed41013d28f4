package receiver

import (
	"context"
	"errors"
	"sync"

	amqp "github.com/rabbitmq/amqp091-go"
)

// prefetch is far above effectsAtOnce, so jobs that are waiting to retry leave room for others.
const prefetch = 256

// consume runs jobs until ctx ends, then lets the attempts in hand finish.
// The broker gives whatever is unacknowledged to another consumer.
func (s *service) consume(ctx context.Context, channel *amqp.Channel) error {
	if err := channel.Qos(prefetch, 0, false); err != nil {
		return err
	}
	deliveries, err := channel.Consume(jobQueue, "", false, false, false, false, nil)
	if err != nil {
		return err
	}
	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case delivery, open := <-deliveries:
			if !open {
				return errors.New("the broker ended the subscription")
			}
			running.Go(func() { s.handle(ctx, delivery) })
		}
	}
}

// handle acknowledges a job only after its effects have committed. If the
// acknowledgement is lost, the job comes again and the effect key stops it.
func (s *service) handle(ctx context.Context, delivery amqp.Delivery) {
	err := s.retry(ctx, delivery.RoutingKey, s.settings.DeadLetterAfter, func() error { return s.runInSlot(ctx, delivery) })
	switch {
	case err == nil:
		_ = delivery.Ack(false)
	case ctx.Err() == nil:
		s.log.Error("job dead-lettered", "topic", delivery.RoutingKey, "message_id", delivery.MessageId, "error", err)
		_ = delivery.Reject(false)
	}
}

// runInSlot starts the attempt's clock only when a database connection is free for it.
func (s *service) runInSlot(ctx context.Context, delivery amqp.Delivery) error {
	select {
	case s.effectSlots <- struct{}{}:
		defer func() { <-s.effectSlots }()
	case <-ctx.Done():
		return ctx.Err()
	}
	return attempt(ctx, func(ctx context.Context) error { return s.runJob(ctx, delivery.RoutingKey, delivery.Body) })
}
