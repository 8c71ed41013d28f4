package practice_test

import (
	"bytes"
	"flag"
	"os"
	"strings"
	"testing"
	"text/template"

	"github.com/hookvet/hookvet/receiver/practice"
)

var update = flag.Bool("update", false, "rewrite docs/flaws.md from the table of entries")

const docsPage = "../../docs/flaws.md"

func TestDocsPageIsCurrent(t *testing.T) {
	type family struct {
		Title   string
		Entries []practice.Entry
	}
	var page struct {
		Families []family
		Designs  []practice.Entry
		Flaws    int
	}
	for _, entry := range practice.Entries() {
		if entry.Legitimate() {
			page.Designs = append(page.Designs, entry)
			continue
		}
		page.Flaws++
		title := strings.ToUpper(entry.Family[:1]) + entry.Family[1:]
		if n := len(page.Families); n == 0 || page.Families[n-1].Title != title {
			page.Families = append(page.Families, family{Title: title})
		}
		last := &page.Families[len(page.Families)-1]
		last.Entries = append(last.Entries, entry)
	}

	var want bytes.Buffer
	layout := template.Must(template.New("flaws.md.tmpl").Funcs(template.FuncMap{"join": strings.Join}).ParseFiles("testdata/flaws.md.tmpl"))
	if err := layout.Execute(&want, page); err != nil {
		t.Fatal(err)
	}
	if *update {
		if err := os.WriteFile(docsPage, want.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(docsPage); err != nil || !bytes.Equal(got, want.Bytes()) {
		t.Fatalf("docs/flaws.md is out of date (%v); run: go test ./receiver/practice -run TestDocsPage -update", err)
	}
}
