package console

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hookvet/hookvet/cmd/hookvet/internal/sheet"
	"github.com/hookvet/hookvet/reports"
	"github.com/hookvet/hookvet/scenarios"
)

type command struct {
	name, arguments, about string
	least, most            int
	do                     func(c *console, ctx context.Context, args []string) error
}

func commands() []command {
	return []command{
		{"drop", "CHANGE [DETAIL]", "Makes the change, and sends nothing.", 1, 2, (*console).drop},
		{"deliver", "[CHANGE [COPIES]]", "Sends a change's events again, or late. Default: the last change.", 0, 2, (*console).deliver},
		{"forge", "CHANGE [KIND]", "Claims a change that has not happened. Default: wrong_key.", 1, 2, (*console).forge},
		{"new", "", "Makes a subject with the config's setup, and turns to it.", 0, 0, (*console).open},
		{"use", "ID", "Turns to the subject with this number, order or provider's id.", 1, 1, (*console).use},
		{"play", "SCENARIO|FILE", "Plays a scenario on subjects of its own, and judges it.", 1, 1, (*console).play},
		{"help", "", "Prints this list.", 0, 0, (*console).help},
	}
}

func (c *console) obey(ctx context.Context, words []string) error {
	if len(words) == 0 {
		return nil
	}
	known := names(c.kind.Verbs())
	for _, command := range commands() {
		known = append(known, command.name)
	}
	name, err := sheet.Choose("command", words[0], known)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(commands(), func(command command) bool { return command.name == name })
	if i < 0 {
		return c.change(ctx, words, false)
	}
	command, args := commands()[i], words[1:]
	if len(args) < command.least || len(args) > command.most {
		return fmt.Errorf("write: %s %s", command.name, command.arguments)
	}
	return command.do(c, ctx, args)
}

func (c *console) help(context.Context, []string) error {
	rows := []sheet.Row{{
		Label: "CHANGE [DETAIL]",
		Text: "Makes the change and sends its events: " + strings.Join(names(c.kind.Verbs()), ", ") +
			".\nThe detail is an amount, such as 500 or 30%, or a message's type.",
	}}
	for _, command := range commands() {
		rows = append(rows, sheet.Row{Label: command.name + " " + command.arguments, Text: command.about})
	}
	sheet.New(c.out).Section("Commands", append(rows, sheet.Row{Label: "quit", Text: "Stops."})...)
	return nil
}

func (c *console) open(ctx context.Context, _ []string) error {
	id, err := c.manual.Open(ctx)
	if err == nil {
		c.subject = id
	}
	return err
}

func (c *console) needSubject(ctx context.Context) error {
	if c.subject != 0 {
		return nil
	}
	return c.open(ctx, nil)
}

func (c *console) use(_ context.Context, args []string) error {
	id, err := c.manual.Find(strings.TrimPrefix(args[0], "#"))
	if err == nil {
		c.subject = id
	}
	return err
}

func (c *console) drop(ctx context.Context, args []string) error { return c.change(ctx, args, true) }

func (c *console) change(ctx context.Context, words []string, drop bool) error {
	change, err := c.readChange(words)
	if err == nil {
		err = c.needSubject(ctx)
	}
	if err != nil {
		return err
	}
	return c.manual.Change(ctx, c.subject, change, drop)
}

func (c *console) readChange(words []string) (change scenarios.Change, err error) {
	verb, err := sheet.Choose("change", words[0], names(c.kind.Verbs()))
	change.Verb = scenarios.Verb(verb)
	switch {
	case err != nil || len(words) == 1:
	case len(words) > 2:
		err = errors.New("a change takes one detail at most")
	case change.Verb == scenarios.Message:
		change.Type, err = sheet.Choose("message type", words[1], scenarios.MessageTypes())
	case c.kind != scenarios.Payment:
		err = fmt.Errorf("%s takes no detail", verb)
	default:
		change.Amount, err = readAmount(words[1])
	}
	return change, err
}

func readAmount(word string) (scenarios.Amount, error) {
	digits, percent := strings.CutSuffix(word, "%")
	n, err := strconv.ParseInt(digits, 10, 32)
	switch {
	case err != nil || n < 1 || percent && n > 100:
		return scenarios.Amount{}, fmt.Errorf("%q is no amount: write minor units such as 500, or a share such as 30%%", word)
	case percent:
		return scenarios.Amount{Percent: n}, nil
	}
	return scenarios.Amount{Minor: n}, nil
}

func (c *console) deliver(ctx context.Context, args []string) (err error) {
	label, copies := c.latest[c.subject], 1
	if label == "" {
		return errors.New("nothing has happened yet, so there is nothing to deliver")
	}
	if len(args) > 0 {
		if label, err = sheet.Choose("change", args[0], names(c.kind.Verbs())); err != nil {
			return err
		}
	}
	if len(args) > 1 {
		if copies, err = strconv.Atoi(args[1]); err != nil || copies < 1 || copies > scenarios.MaxCopies {
			return fmt.Errorf("copies is a number from 1 to %d", scenarios.MaxCopies)
		}
	}
	return c.manual.Deliver(ctx, c.subject, scenarios.Deliver{Events: []string{label}, Copies: copies})
}

func (c *console) forge(ctx context.Context, args []string) error {
	verb, err := sheet.Choose("change", args[0], names(c.kind.Verbs()))
	kind := string(scenarios.WrongKey)
	if err == nil && len(args) > 1 {
		kind, err = sheet.Choose("forgery", args[1], names(scenarios.Forgeries()))
	}
	if err == nil {
		err = c.needSubject(ctx)
	}
	if err != nil {
		return err
	}
	return c.manual.Deliver(ctx, c.subject, scenarios.Deliver{Events: []string{verb}, Forge: scenarios.Forgery(kind)})
}

func (c *console) play(ctx context.Context, args []string) error {
	list, err := c.findScenarios(args[0])
	if err != nil {
		return err
	}
	for _, s := range list {
		c.print("playing " + s.Name)
		report, err := c.manual.Play(ctx, s)
		if err != nil {
			return err
		}
		c.manual.News() // The report tells what matters of the app's log.
		c.printResults(report)
	}
	return nil
}

// printResults prints each verdict, and then the evidence for the first failure.
func (c *console) printResults(report *reports.Report) {
	var rows []sheet.Row
	evidence := ""
	for _, r := range report.Results {
		rows = append(rows, sheet.Row{Label: fmt.Sprintf("%-4s  %s", r.Verdict, r.Rule), Text: r.Message})
		if r.Verdict == reports.Fail && evidence == "" {
			evidence = report.Evidence(r.Result)
		}
	}
	sheet.New(c.out).Section("Verdicts", rows...)
	c.print(evidence)
}

func (c *console) findScenarios(name string) ([]scenarios.Scenario, error) {
	if filepath.Ext(name) != "" {
		return scenarios.Load(name)
	}
	byName := map[string]scenarios.Scenario{}
	var known []string
	for _, s := range scenarios.Catalog() {
		if s.Subject == c.kind {
			byName[s.Name], known = s, append(known, s.Name)
		}
	}
	name, err := sheet.Choose("scenario", name, known)
	return []scenarios.Scenario{byName[name]}, err
}

func names[S ~string](values []S) (all []string) {
	for _, value := range values {
		all = append(all, string(value))
	}
	return all
}
