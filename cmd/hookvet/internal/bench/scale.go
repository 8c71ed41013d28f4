package main

import (
	"context"
	"fmt"
	"strconv"
)

const scaleStory = `name: many
repeat: %d
steps:
  - pay
  - deliver: {events: pay, copies: 2}
`

// measureScale times run, report and load on some subjects, and on ten times as many.
func measureScale(ctx context.Context, b *bench) error {
	shop, err := startServer(ctx, soundHandler)
	if err != nil {
		return err
	}
	defer shop.stop()
	// With the default settle, the wait at the end would hide how the work grows.
	config, few := b.config(shop, "stripe", ticketsProbe, "timing: {settle: 1s}"), b.scaled(500)
	var run, report, load [2]quantity
	for i, subjects := range []int{few, 10 * few} {
		wall, err := b.play(ctx, "run", "-c", config, b.write("many.yaml", fmt.Sprintf(scaleStory, subjects))).wantExit(0)
		if run[i] = seconds(wall); err != nil {
			return err
		}
		walls, err := medians(3, func() (float64, error) { return b.play(ctx, "report", b.out()).wantExit(0) })
		if err != nil {
			return err
		}
		report[i] = seconds(walls[0])
		// A load takes the time it is told to, so its cost is the processor's. Every subject is judged.
		const eventsOfAPayment, rate = 4, 2000
		_, loaded, err := b.load(ctx, config, "--rate", strconv.Itoa(rate), "--for", fmt.Sprint(float64(subjects*eventsOfAPayment)/rate, "s"), "--sample", "10000")
		if err != nil {
			return err
		}
		load[i] = seconds(loaded.processor())
	}
	against := fmt.Sprint(few, " subjects")
	b.ratio(fmt.Sprintf("`run` on %d subjects", 10*few), run[1], against, run[0], ratioAtMost(12))
	b.ratio("`report` on that run", report[1], against, report[0], ratioAtMost(12))
	b.ratio("`load` on as many, all judged, in processor time", load[1], against, load[0], ratioAtMost(12))
	return nil
}

// measureMemory sends a million deliveries. WhatsApp is the hard case, with a subject for each.
func measureMemory(ctx context.Context, b *bench) error {
	const rate = 16_000
	empty, err := startServer(ctx, emptyHandler)
	if err != nil {
		return err
	}
	defer empty.stop()
	for _, provider := range []string{"stripe", "whatsapp"} {
		load, run, err := b.load(ctx, b.config(empty, provider), "--rate", strconv.Itoa(rate), "--for", fmt.Sprint(float64(b.scaled(1_000_000))/rate, "s"))
		if err != nil {
			return err
		}
		megabytes, err := peakMemory(run.command.ProcessState)
		if err != nil {
			return err
		}
		name := fmt.Sprintf("Peak memory for %d %s deliveries, on %d subjects", load.Sent, provider, load.Subjects)
		b.figure(name, quantity{megabytes, "%.0f MB"}, atMost(megabytes, 512, "%g MB"))
	}
	return nil
}
