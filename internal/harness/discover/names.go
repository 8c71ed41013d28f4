package discover

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hookvet/hookvet/internal/expand"
)

var wordPattern = regexp.MustCompile(`\p{Lu}?[\p{Ll}\p{Lo}\d]+|\p{Lu}+`)

// words splits a name in snake_case or camelCase, and lowers it.
func words(name string) []string {
	parts := wordPattern.FindAllString(name, -1)
	for i, part := range parts {
		parts[i] = strings.ToLower(part)
	}
	return parts
}

// singular gives a noun and its regular plural the same form.
func singular(noun string) string {
	if stem, ok := strings.CutSuffix(noun, "ies"); ok {
		return stem + "y"
	}
	return strings.TrimSuffix(noun, "s")
}

// hasWord reports whether a name holds one of some words, which are separated by spaces.
func hasWord(name, among string) bool {
	return slices.ContainsFunc(words(name), func(word string) bool { return slices.Contains(strings.Fields(among), word) })
}

// endsIn reports whether a name's last word, which says what it is, is one of some nouns or their plurals.
func endsIn(name, nouns string) bool {
	all := words(name)
	return len(all) > 0 && slices.Contains(strings.Fields(nouns), singular(all[len(all)-1]))
}

func (c *column) namesState() bool { return hasWord(c.name, "status state stage phase progress") }

func (c *column) namesKind() bool { return endsIn(c.name, "kind type category reason action") }

// role says what a table is for if its name or columns show that it keeps the receiver's own books, and otherwise nothing.
func (t *table) role() string {
	name := strings.ToLower(t.name)
	has := func(among string) bool {
		return t.first(func(c *column) bool { return hasWord(c.name, among) }) != nil
	}
	switch {
	case hasWord(t.name, "inbox webhook webhooks idempotency processed dedupe") || endsIn(t.name, "event mark lock"):
		return "an inbox, or a record of the events that were seen"
	case hasWord(t.name, "outbox") || endsIn(t.name, "job queue task") && has("attempts tries retries retry payload args arguments handler queue body data"):
		return "a job table"
	case hasWord(t.name, "audit") || endsIn(t.name, "log history version activity") || logEntries.MatchString(name):
		return "a log"
	}
	return ""
}

var logEntries = regexp.MustCompile(`(^|_)(log|history)_?(entry|entries|items?|records?)$`)

// unreserved matches the usual names that no dialect reserves. Any other is quoted, which is never wrong.
var (
	unreserved = regexp.MustCompile(`^([a-z][a-z0-9]*(_[a-z0-9]+)+|[a-z]{4,}s|id|state|kind|type|email|phone|amount|total|paid|refunded|customer|plan|subject|payment|code|price|quantity)$`)
	reserved   = regexp.MustCompile(`^((current|session|system|utc|sql|day|hour|minute|second|year|master|io|no|high|low|straight|optimizer|json|percent|cume|dense|first|last|nth|row)_.*|` +
		`values|references|groups|lines|cross|exists|schemas|databases|reads|modifies|nulls|others|overlaps)$`)
)

// quote writes a name for the table's database.
func (t *table) quote(name string) string {
	if unreserved.MatchString(name) && !reserved.MatchString(name) {
		return name
	}
	mark := `"`
	if t.db.Dialect == expand.MySQL {
		mark = "`"
	}
	return mark + strings.ReplaceAll(name, mark, mark+mark) + mark
}

func (t *table) sql() string {
	if t.schema == "" {
		return t.quote(t.name)
	}
	return t.quote(t.schema) + "." + t.quote(t.name)
}

func (c *column) sql() string { return c.table.quote(c.name) }

// asText lets a column of any type be compared with text. Only Postgres asks for that.
func (c *column) asText() string {
	if c.table.db.Dialect == expand.Postgres && c.kind != "text" && !strings.HasPrefix(c.kind, "character") {
		return c.sql() + "::text"
	}
	return c.sql()
}

// plainValue matches what may stand in a probe as a literal. A receiver's other text never enters one.
var plainValue = regexp.MustCompile(`^[\pL\d][\pL\d _.:/-]{0,39}$`)

// literal writes a plainValue for a comparison with a column.
func literal(c *column, value string) string {
	if (c.isNumber() || strings.HasPrefix(c.kind, "bool")) && bareValue.MatchString(value) {
		return value
	}
	return "'" + value + "'"
}

var bareValue = regexp.MustCompile(`^(\d+|true|false)$`)
