package expand

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Statement is one SQL statement and the values of its parameters.
type Statement struct {
	SQL  string
	Args []any
}

// SQL expands the template to statements in which every value is a bound
// parameter. A string literal that holds references, such as '%{{order}}%',
// becomes one parameter. Values are bound as text, which Postgres and MySQL
// convert to the column's type. SQLite converts less, so there a whole number
// outside quotes is bound as an integer.
func (t Template) SQL(dialect Dialect, vars Vars) ([]Statement, error) {
	b := binder{dialect: dialect, vars: vars}
	var sql strings.Builder
	for _, p := range t.parts {
		switch {
		case p.kind != literal:
			sql.WriteString(hole)
			b.holes = append(b.holes, p)
		case strings.Contains(p.text, hole):
			return nil, errors.New("SQL cannot hold a NUL character")
		default:
			sql.WriteString(p.text)
		}
	}
	tokens, err := tokensOf(sql.String(), dialect)
	if err != nil {
		return nil, err
	}
	var statements []Statement
	for _, tokens := range splitStatements(b.dropComments(tokens)) {
		statement, err := b.statement(tokens)
		if err != nil {
			return nil, err
		}
		statements = append(statements, statement)
	}
	if len(statements) == 0 {
		return nil, errors.New("the SQL holds no statement")
	}
	return statements, nil
}

// tokenized remembers each query's tokens. Probes run the same few queries thousands of times a second.
var tokenized sync.Map

func tokensOf(sql string, dialect Dialect) ([]sqlToken, error) {
	key := [2]string{sql, string(dialect)}
	tokens, known := tokenized.Load(key)
	if !known {
		fresh, err := tokenize(sql, dialect)
		if err != nil {
			return nil, err
		}
		tokens, _ = tokenized.LoadOrStore(key, fresh)
	}
	return slices.Clone(tokens.([]sqlToken)), nil
}

// binder replaces holes by parameters, from left to right.
type binder struct {
	dialect Dialect
	vars    Vars
	holes   []part // those not yet bound
}

// dropComments blanks the comments that hold references, and forgets those.
func (b *binder) dropComments(tokens []sqlToken) []sqlToken {
	var kept []part
	for i, token := range tokens {
		count := strings.Count(token.text, hole)
		if token.kind != blank {
			kept = append(kept, b.holes[:count]...)
		} else if count > 0 {
			tokens[i].text = " "
		}
		b.holes = b.holes[count:]
	}
	b.holes = kept
	return tokens
}

var ownParameter = regexp.MustCompile(`^\$\d+$`)

func (b *binder) statement(tokens []sqlToken) (Statement, error) {
	var args []any
	for i, token := range tokens {
		if ownParameter.MatchString(token.text) || token.text == "?" && b.dialect != Postgres {
			return Statement{}, fmt.Errorf("write a variable such as {{order}} in place of the parameter %s", token.text)
		}
		if !strings.Contains(token.text, hole) {
			continue
		}
		arg, err := b.argument(token)
		if err != nil {
			return Statement{}, err
		}
		tokens[i].text = "?"
		if b.dialect == Postgres {
			tokens[i].text = "$" + strconv.Itoa(len(args)+1)
			arg = fmt.Sprint(arg) + castTypedLiteral(tokens, i)
		}
		args = append(args, arg)
	}
	var sql strings.Builder
	for _, token := range tokens {
		sql.WriteString(token.text)
	}
	return Statement{SQL: strings.TrimSpace(sql.String()), Args: args}, nil
}

func (b *binder) argument(token sqlToken) (any, error) {
	first := b.holes[0]
	switch {
	case token.kind == stringLit:
		return b.fillString(token.text)
	case token.kind == dollarBody:
		return nil, fmt.Errorf("%s is inside a $$ block, where a value cannot be bound", first)
	case token.text != hole:
		return nil, fmt.Errorf("%s is part of a name, but it can only be a value; put text in single quotes", first)
	}
	value, err := b.next()
	if number, notWhole := strconv.ParseInt(value, 10, 64); notWhole == nil && b.dialect == SQLite && first.isNumber(value) {
		return number, nil
	}
	return value, err
}

func (b *binder) next() (string, error) {
	p := b.holes[0]
	b.holes = b.holes[1:]
	return p.value(b.vars)
}

// fillString returns the text that a string literal with holes stands for.
func (b *binder) fillString(literal string) (string, error) {
	quote := literal[len(literal)-1:]
	prefix, body, _ := strings.Cut(literal[:len(literal)-1], quote)
	if (prefix != "" || b.dialect == MySQL) && strings.Contains(body, `\`) {
		return "", fmt.Errorf("%s shares a string with a backslash escape; join two strings instead", b.holes[0])
	}
	pieces := strings.Split(strings.ReplaceAll(body, quote+quote, quote), hole)
	for i := range len(pieces) - 1 {
		value, err := b.next()
		if err != nil {
			return "", err
		}
		pieces[i] += value
	}
	return strings.Join(pieces, ""), nil
}

var (
	literalType  = regexp.MustCompile(`(?i)^(interval|timestamp|timestamptz|date|time|uuid|jsonb?|numeric)$`)
	intervalUnit = regexp.MustCompile(`(?i)^(second|minute|hour|day|month|year)$`)
)

// castTypedLiteral rewrites "interval $1", which Postgres allows only with a
// constant, as a cast. A unit that follows, as in "interval '5' minute", is
// removed and returned, to go at the end of the value.
func castTypedLiteral(tokens []sqlToken, at int) (unit string) {
	before, after := neighbour(tokens, at, -1), neighbour(tokens, at, +1)
	if !literalType.MatchString(before.text) {
		return ""
	}
	if strings.EqualFold(before.text, "interval") && intervalUnit.MatchString(after.text) {
		unit, after.text = " "+after.text, ""
	}
	tokens[at].text, before.text = fmt.Sprintf("CAST(%s AS %s)", tokens[at].text, before.text), ""
	return unit
}

// neighbour returns the nearest token in one direction that is not blank.
func neighbour(tokens []sqlToken, at, step int) *sqlToken {
	for at += step; at >= 0 && at < len(tokens); at += step {
		if tokens[at].kind != blank {
			return &tokens[at]
		}
	}
	return &sqlToken{}
}
