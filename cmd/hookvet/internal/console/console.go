// Package console lets a person drive the simulator with typed lines.
package console

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/hookvet/hookvet/cmd/hookvet/internal/sheet"
	"github.com/hookvet/hookvet/internal/harness/serve"
	"github.com/hookvet/hookvet/reports"
	"github.com/hookvet/hookvet/scenarios"
)

// pollEvery bounds how long a change made through the API waits for its webhook.
const pollEvery = 50 * time.Millisecond

type console struct {
	manual *serve.Server
	kind   scenarios.Subject
	out    io.Writer
	// subject is the one that commands are about; zero before the first.
	subject int
	// latest holds each subject's last change, which deliver repeats by default.
	latest map[int]string
}

// Run obeys the lines of in, and prints what happens, until ctx ends or a line
// says quit, and then stops the server. The end of in does not stop it, so that it can serve in the background.
func Run(ctx context.Context, manual *serve.Server, kind scenarios.Subject, in io.Reader, out io.Writer) error {
	c := &console{manual: manual, kind: kind, out: out, latest: map[int]string{}}
	c.greet()
	err := errors.Join(c.follow(ctx, readLines(ctx, in)), manual.Stop())
	c.tell()
	return err
}

func (c *console) follow(ctx context.Context, lines <-chan string) error {
	tick := time.NewTicker(pollEvery)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-tick.C:
		case line := <-lines:
			words := strings.Fields(line)
			if len(words) == 1 && (words[0] == "quit" || words[0] == "exit") {
				return nil
			}
			if err := c.obey(ctx, words); err != nil && ctx.Err() == nil {
				c.tell()
				c.print("error: " + err.Error())
			}
		}
		err := c.manual.Poll(ctx)
		if c.tell(); err != nil && ctx.Err() == nil {
			return err
		}
	}
}

func readLines(ctx context.Context, in io.Reader) <-chan string {
	lines := make(chan string)
	go func() {
		for scanner := bufio.NewScanner(in); scanner.Scan(); {
			select {
			case lines <- scanner.Text():
			case <-ctx.Done():
				return
			}
		}
	}()
	return lines
}

func (c *console) greet() {
	rows := []sheet.Row{{Label: "API", Text: c.manual.Variable("api_url")}}
	if proxy := c.manual.Variable("proxy_url"); proxy != "" {
		rows = append(rows, sheet.Row{Label: "Proxy", Text: proxy})
	} else {
		rows = append(rows, sheet.Row{Label: "Proxy", Text: `none: set listen.proxy, and start your app with "hookvet env"`})
	}
	page := sheet.New(c.out)
	page.Section("Serving", rows...)
	page.Title(fmt.Sprintf(`Type a change such as "%s", or "help". Ctrl-C stops.`, c.kind.Verbs()[0]))
}

func (c *console) print(text string) {
	for line := range strings.SplitSeq(text, "\n") {
		fmt.Fprintln(c.out, reports.Plain(line))
	}
}
