package reports

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/reports/internal/plain"
)

// requestText shows a delivery much as it went over the wire.
func requestText(a *history.Attempt) string {
	var text strings.Builder
	fmt.Fprintf(&text, "POST %s\n", a.URL)
	for _, name := range slices.Sorted(maps.Keys(a.Headers)) {
		fmt.Fprintf(&text, "%s: %s\n", name, a.Headers[name])
	}
	return plain.Text(text.String() + "\n" + cmp.Or(a.Body, "(the history holds no body)"))
}

func replyText(a *history.Attempt) string {
	switch {
	case a.HungUp:
		return "hookvet hung up without waiting for the answer."
	case a.Status == 0:
		return plain.Text(fmt.Sprintf("No answer after %s: %s", plain.Duration(a.Took), a.Error))
	}
	text := fmt.Sprintf("%d %s, after %s", a.Status, http.StatusText(a.Status), plain.Duration(a.Took))
	return plain.Text(strings.TrimSuffix(text+"\n\n"+a.Reply, "\n\n"))
}
