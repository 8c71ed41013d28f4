package config

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/hookvet/hookvet/internal/expand"
	"github.com/hookvet/hookvet/internal/yamlfile"
)

// The variables that hookvet supplies, apart from those in conditionalVariables.
var (
	subjectVariables = []string{
		"order", "number", "email", "phone", "text", "amount", "currency", "name", "created_at",
		"payment_id", "session_id", "customer_id", "subscription_id", "price_id", "message_id",
	}
	runVariables = []string{"api_url", "proxy_url", "ca_file", "sink_url", "smtp_host", "smtp_port", "tmp"}
)

// RunVariables returns base, the variables of the running target, together with
// secret, the options, and those vars that need no subject.
func (c *Config) RunVariables(base expand.Vars) expand.Vars {
	vars := c.OptionValues()
	maps.Copy(vars, base)
	if c.Secret != "" {
		vars["secret"] = c.Secret
	}
	for _, v := range c.Vars {
		if value, err := expandVar(v.Value, vars); err == nil {
			vars[v.Name] = value
		}
	}
	return vars
}

// SubjectVariables returns base, the run's variables and those generated for a
// subject, with the vars key applied in file order.
func (c *Config) SubjectVariables(base expand.Vars) (expand.Vars, error) {
	vars := expand.Vars{}
	maps.Copy(vars, base)
	for _, v := range c.Vars {
		value, err := expandVar(v.Value, vars)
		if err != nil {
			return nil, err
		}
		vars[v.Name] = value
	}
	return vars, nil
}

// Vars can be built from each other, and so double in length with each line.
const (
	maxVars     = 256
	maxVarBytes = 16 << 10
)

func expandVar(text Text, vars expand.Vars) (string, error) {
	value, err := text.Text(vars)
	if len(value) > maxVarBytes {
		err = fmt.Errorf("a variable may be at most %d KiB long", maxVarBytes>>10)
	}
	return value, text.locate(err)
}

func (c *Config) checkVarSizes() error {
	if len(c.Vars) > maxVars {
		return c.Vars[maxVars].Pos.Errorf("vars may hold at most %d variables", maxVars)
	}
	samples := expand.Vars{}
	for _, v := range c.Vars {
		maps.Copy(samples, sample(v.Value))
	}
	_, err := c.SubjectVariables(samples)
	return unlessUnread(err)
}

// Uses reports whether a part of the config uses a variable, directly or through
// the vars key. The part is a pointer or a list, such as c.Setup, c.State or
// &effect.
func (c *Config) Uses(part any, variable string) bool {
	carriers := []string{variable}
	for _, v := range c.Vars {
		if slices.ContainsFunc(carriers, v.Value.Uses) {
			carriers = append(carriers, v.Name)
		}
	}
	return slices.ContainsFunc(carriers, func(name string) bool { return uses(part, name) })
}

// NeedsSubject reports whether a part of the config, such as c.Reconcile, uses a
// variable that only a subject has.
func (c *Config) NeedsSubject(part any) bool {
	run := c.runScope()
	run.addSaved(c.Before)
	return run.check(part) != nil
}

// scope maps each variable to the reason it cannot be used at some point of a
// run, which is empty if it can.
type scope map[string]string

func (s scope) add(names ...string) {
	for _, name := range names {
		s[name] = ""
	}
}

func (s scope) addSaved(actions Actions) {
	for _, action := range actions {
		s.add(action.Save.Names()...)
	}
}

func (s scope) lacks(name string) bool {
	reason, known := s[name]
	return !known || reason != ""
}

func (s scope) check(parts ...any) error {
	for _, part := range parts {
		for _, text := range texts(part) {
			if at := slices.IndexFunc(text.Variables(), s.lacks); at >= 0 {
				return s.refuse(text, text.Variables()[at])
			}
		}
	}
	return nil
}

func (s scope) refuse(text *Text, name string) error {
	if reason := s[name]; reason != "" {
		return text.posOf(name).Errorf("{{%s}} %s", name, reason)
	}
	return text.posOf(name).Unknown("variable", name, slices.DeleteFunc(slices.Sorted(maps.Keys(s)), s.lacks))
}

// checkInOrder checks actions that run in turn, and adds what each one saves.
func (s scope) checkInOrder(actions Actions) error {
	for i := range actions {
		if err := s.check(&actions[i]); err != nil {
			return err
		}
		s.addSaved(actions[i : i+1])
	}
	return nil
}

const needsSubject = "belongs to a subject, and this key is used without one"

// runScope holds what is known before any action has run.
func (c *Config) runScope() scope {
	s := scope{}
	for _, saved := range c.allSaves() {
		s[saved.Name] = "has not been saved when this key is used"
	}
	for _, name := range slices.Concat(subjectVariables, c.Vars.Names()) {
		s[name] = needsSubject
	}
	maps.Copy(s, c.conditionalVariables())
	s.add(slices.Concat(runVariables, c.Options.Names())...)
	for _, v := range c.Vars {
		if !slices.ContainsFunc(v.Value.Variables(), s.lacks) {
			s.add(v.Name)
		}
	}
	return s
}

func (c *Config) allSaves() yamlfile.Map[Text] {
	lists := []Actions{c.Before, c.Setup}
	for _, named := range c.Actions {
		lists = append(lists, named.Value)
	}
	var saves yamlfile.Map[Text]
	for _, action := range slices.Concat(lists...) {
		saves = append(saves, action.Save...)
	}
	return saves
}

func (c *Config) conditionalVariables() scope {
	unless := func(available bool, reason string) string {
		if available {
			return ""
		}
		return reason
	}
	return scope{
		"secret":       unless(c.root.Get("secret") != nil, "needs the key secret"),
		"port":         unless(c.App.Owned(), "is the port of an app that hookvet starts, and needs app.run or app.image"),
		"postgres_url": unless(c.HasService(Postgres), "needs services: [postgres]"),
		"rabbitmq_url": unless(c.HasService(RabbitMQ), "needs services: [rabbitmq]"),
		"seconds":      "exists only in actions.age",
	}
}

var variableName = regexp.MustCompile(`^[A-Za-z_][\w.-]*$`)

// checkVariables follows a run, and checks that each variable has a value by
// the time it is used.
func (c *Config) checkVariables() error {
	for _, v := range slices.Concat(c.Vars, c.allSaves()) {
		if !variableName.MatchString(v.Name) {
			return v.Pos.Errorf("a variable's name is made of letters, digits and underscores")
		}
	}
	s := c.runScope()
	atStart := []any{c.URL, c.Headers, &c.Database, c.App.Run, c.App.Env, &c.App.Ready}
	for _, effect := range c.Effects {
		atStart = append(atStart, &effect.Value.Capture.URL, &effect.Value.Capture.Exchange)
	}
	if err := firstError(s.check(atStart...), s.checkInOrder(c.Before), s.check(c.App.Kill, c.App.Start, c.Outage)); err != nil {
		return err
	}
	s.add(subjectVariables...)
	for _, v := range c.Vars {
		if err := s.checkVar(v); err != nil {
			return err
		}
	}
	if err := firstError(s.checkInOrder(c.Setup), s.check(c.Payload, c.Effects, c.State, &c.Facts, c.Reconcile)); err != nil {
		return err
	}
	return c.checkNamedActions(s)
}

func (s scope) checkVar(v yamlfile.Named[Text]) error {
	for _, name := range v.Value.Variables() {
		if s[name] == needsSubject {
			return v.Value.Pos.Errorf("{{%s}} must be defined above the variable that uses it", name)
		}
	}
	defer s.add(v.Name)
	return s.check(&v.Value)
}

// checkNamedActions lets each named action use what another one saves, since
// scenarios choose their order.
func (c *Config) checkNamedActions(s scope) error {
	s.add(c.allSaves().Names()...)
	withSeconds := maps.Clone(s)
	withSeconds.add("seconds")
	for _, named := range c.Actions {
		in := s
		if named.Name == "age" {
			in = withSeconds
		}
		if err := in.check(named.Value); err != nil {
			return err
		}
	}
	return nil
}
