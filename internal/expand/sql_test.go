package expand_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hookvet/hookvet/internal/expand"
)

var queries = []struct {
	dialect   expand.Dialect
	sql, want string
}{
	{expand.Postgres, "a = {{order}} OR b = {{order}}::text", `a = $1 OR b = $2::text ["ord_1" "ord_1"]`},
	{expand.Postgres, "a = '{{order}}' AND b LIKE 'it''s %{{order}}%'", `a = $1 AND b LIKE $2 ["ord_1" "it's %ord_1%"]`},
	{expand.Postgres, "a = ${HOST} AND j ? 'k'", `a = $1 AND j ? 'k' ["db:5432"]`},
	{expand.Postgres, "-- it's {{text}}\na = {{order}} /* {{phone}} */", `a = $1 ["ord_1"]`},
	{expand.Postgres, "now() - INTERVAL '{{seconds}} seconds'", `now() -  CAST($1 AS INTERVAL) ["600 seconds"]`},
	{expand.Postgres, "interval '{{seconds}}' minute", `CAST($1 AS interval) ["600 minute"]`},
	{expand.Postgres, `E'\';' = $x$;'$x$; b = {{number}};`, `E'\';' = $x$;'$x$ []; b = $1 ["42"]`},
	{expand.Postgres, `a = '\' AND b = {{order}}`, `a = '\' AND b = $1 ["ord_1"]`},
	{expand.MySQL, `a = '\'' AND b = "{{order}}" # {{text}}`, `a = '\'' AND b = ? ["ord_1"]`},
	{expand.SQLite, "VALUES ({{number}}, '{{number}}', {{phone}})", `VALUES (?, ?, ?) [42 "42" "14155550100"]`},
	{expand.SQLite, "BEGIN; CREATE TRIGGER t BEGIN a; b; END; END", `BEGIN []; CREATE TRIGGER t BEGIN a; b; END []; END []`},

	{expand.Postgres, "FROM orders_{{number}}", "{{number}} is part of a name"},
	{expand.Postgres, `a = "{{order}}"`, "{{order}} is part of a name"},
	{expand.Postgres, "DO $$ {{order}} $$", "inside a $$ block"},
	{expand.Postgres, "a = $1", "in place of the parameter $1"},
	{expand.SQLite, "a = ?", "in place of the parameter ?"},
	{expand.MySQL, `a LIKE '{{order}}\_%'`, "backslash"},
	{expand.SQLite, "a = '{{order}}", "never closes"},
	{expand.SQLite, "; -- nothing", "no statement"},
	{expand.SQLite, "a = {{unknown}}", "{{unknown}} has no value"},
}

func TestSQL(t *testing.T) {
	for _, c := range queries {
		statements, err := parse(t, c.sql).SQL(c.dialect, vars)
		var got []string
		for _, statement := range statements {
			var args []string
			for _, arg := range statement.Args {
				args = append(args, fmt.Sprintf("%#v", arg))
			}
			got = append(got, fmt.Sprint(statement.SQL, " ", args))
		}
		if strings.Join(got, "; ") != c.want && (err == nil || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%s\n got %s, %v\nwant %s", c.sql, strings.Join(got, "; "), err, c.want)
		}
	}
}

// FuzzTemplate checks that no value, whatever it holds, changes the SQL's text.
func FuzzTemplate(f *testing.F) {
	for _, c := range queries {
		f.Add(c.sql, "'; DROP TABLE t; --")
	}
	f.Add(`http://{{a}}:{{b}}@h/{{c}}?d="\({{e}})"`, "/?#")
	f.Fuzz(func(t *testing.T, text, value string) {
		template, err := expand.Parse(text)
		if err != nil {
			return
		}
		tame, wild := expand.Vars{}, expand.Vars{}
		for _, name := range template.Variables() {
			tame[name], wild[name] = "x", value
		}
		_, _ = template.URL(wild)
		_, _ = template.JQ(wild)
		for _, dialect := range []expand.Dialect{expand.Postgres, expand.MySQL, expand.SQLite} {
			want, _ := template.SQL(dialect, tame)
			got, _ := template.SQL(dialect, wild)
			if len(got) != len(want) {
				t.Fatalf("%s: %d statements became %d", dialect, len(want), len(got))
			}
			for i := range got {
				if got[i].SQL != want[i].SQL || strings.Contains(got[i].SQL, "\x00") {
					t.Errorf("%s: %q became %q", dialect, want[i].SQL, got[i].SQL)
				}
			}
		}
	})
}
