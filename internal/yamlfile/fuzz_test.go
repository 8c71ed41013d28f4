package yamlfile_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/hookvet/hookvet/internal/yamlfile"
)

func FuzzParse(f *testing.F) {
	for _, c := range readings {
		f.Add(c.file)
	}
	f.Add("name: x\nwait: 10 min\ncopies: 3\ntags: [a]\nsteps: {a: {name: y}}\n")
	f.Fuzz(func(t *testing.T, file string) {
		documents, err := yamlfile.Parse("f.yaml", []byte(file))
		for _, document := range documents {
			err = errors.Join(err, document.Decode(new(story)))
			document.Value()
		}
		if err != nil && (!strings.HasPrefix(err.Error(), "f.yaml") || strings.ContainsRune(err.Error(), '\x1b')) {
			t.Errorf("the error does not name the file, or is not printable: %q", err)
		}
	})
}

func FuzzParseDuration(f *testing.F) {
	f.Add("1h 30 min")
	f.Add("0.5 days")
	f.Fuzz(func(t *testing.T, text string) {
		if length, _ := yamlfile.ParseDuration(text); length < 0 {
			t.Errorf("%q overflowed to %s", text, length)
		}
	})
}
