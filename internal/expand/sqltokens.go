package expand

import (
	"errors"
	"regexp"
	"strings"
)

// Dialect is a flavour of SQL.
type Dialect string

// The dialects that SQL knows.
const (
	Postgres Dialect = "postgres"
	MySQL    Dialect = "mysql"
	SQLite   Dialect = "sqlite"
)

// hole stands for a reference while SQL is split into tokens.
const hole = "\x00"

type tokenKind int

// In the order of the groups in tokenPattern.
const (
	blank      tokenKind = iota // space or a comment
	stringLit                   // a string in quotes
	quotedName                  // a table or column name in quotes
	dollarBody                  // Postgres's $$ ... $$
	word                        // a keyword, name, number or hole
	symbol
)

type sqlToken struct {
	kind tokenKind
	text string
}

func tokenPattern(comment, stringLit, quotedName, dollarTag string) *regexp.Regexp {
	return regexp.MustCompile(`(?s)^(?:(\s+|/\*.*?\*/|` + comment + `)|(` + stringLit + `)|(` + quotedName + `)|(` +
		dollarTag + `)|([\w\x00$\x{80}-\x{10FFFF}]+)|(.))`)
}

const (
	plainString   = `'(?:[^']|'')*'`
	escapedString = `'(?:[^'\\]|''|\\.)*'`
	doubleQuoted  = `"(?:[^"]|"")*"`
	backQuoted    = "`[^`]*`"
	never         = `[^\s\S]`
)

var tokenPatterns = map[Dialect]*regexp.Regexp{
	Postgres: tokenPattern(`--[^\n]*`, `[Ee]`+escapedString+`|`+plainString, doubleQuoted, `\$(?:[A-Za-z_]\w*)?\$`),
	MySQL:    tokenPattern(`(?:--[ \t]|#)[^\n]*|--\n`, escapedString+`|"(?:[^"\\]|""|\\.)*"`, backQuoted, never),
	SQLite:   tokenPattern(`--[^\n]*`, plainString, doubleQuoted+`|`+backQuoted, never),
}

var errOpenQuote = errors.New("the SQL opens a quote or comment and never closes it")

func tokenize(sql string, dialect Dialect) ([]sqlToken, error) {
	var tokens []sqlToken
	for sql != "" {
		match := tokenPatterns[dialect].FindStringSubmatch(sql)
		token := sqlToken{text: match[0]}
		for match[token.kind+1] == "" {
			token.kind++
		}
		switch {
		case token.kind == dollarBody:
			body, _, closed := strings.Cut(sql[len(token.text):], token.text)
			if !closed {
				return nil, errOpenQuote
			}
			token.text += body + token.text
		case token.kind == symbol && (strings.ContainsAny(token.text, "'\"`") || strings.HasPrefix(sql, "/*")):
			return nil, errOpenQuote
		}
		tokens, sql = append(tokens, token), sql[len(token.text):]
	}
	return tokens, nil
}

// splitStatements cuts at semicolons, except those inside the BEGIN ... END of
// a trigger or routine that is being created.
func splitStatements(tokens []sqlToken) [][]sqlToken {
	var statements [][]sqlToken
	var code []string // the current statement without its blanks
	start, inBody := 0, false
	for i, token := range tokens {
		text := strings.ToUpper(token.text)
		inBody = inBody && (text != "END" || code[len(code)-1] != ";") ||
			text == "BEGIN" && len(code) > 0 && code[0] == "CREATE"
		switch {
		case text == ";" && !inBody:
			if len(code) > 0 {
				statements = append(statements, tokens[start:i])
			}
			start, code = i+1, nil
		case token.kind != blank:
			code = append(code, text)
		}
	}
	if len(code) > 0 {
		statements = append(statements, tokens[start:])
	}
	return statements
}
