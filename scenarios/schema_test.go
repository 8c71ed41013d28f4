package scenarios

import (
	"bytes"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/hookvet/hookvet/internal/yamlfile"
)

func validator(t *testing.T) func(text string) error {
	t.Helper()
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("scenario.json", must(jsonschema.UnmarshalJSON(bytes.NewReader(Schema())))(t)); err != nil {
		t.Fatal(err)
	}
	schema := must(compiler.Compile("scenario.json"))(t)
	return func(text string) error {
		return schema.Validate(must(yamlfile.ParseOne("story.yaml", []byte(text)))(t).Value())
	}
}

func TestTheCatalogSurvivesYAMLAndFitsTheSchema(t *testing.T) {
	validate := validator(t)
	for _, s := range append(Catalog(), parseOne(t, everyStep)) {
		assertRoundTrip(t, s)
		if err := validate(string(Marshal(s))); err != nil {
			t.Errorf("%s: %v", s.Name, err)
		}
	}
}

func TestTheSchemaAgreesWithTheParser(t *testing.T) {
	validate := validator(t)
	for step, legal := range map[string]bool{
		"refund:":                                true,
		"crash: {process: worker}":               true,
		"outage: [settle]":                       true,
		"slow: {service: sink, steps: [settle]}": true,
		"setle":                                  false,
		"deliver":                                false,
		"settle: 1":                              false,
		"refund: 30%":                            false,
		"refund: {amount: 1.5}":                  false,
		"deliver: {events: pay, copies: 65}":     false,
		"deliver: {events: pay, copys: 2}":       false,
		"deliver: {events: pay, order: sorted}":  false,
		"{deliver: pay, wait: 1m}":               false,
		"drop: {only: a}":                        false,
		"wait: 10":                               false,
		"slow: [settle]":                         false,
		"slow: {steps: [settle]}":                false,
		"outage: []":                             false,
	} {
		text := "steps:\n  - pay\n  - " + step + "\n"
		_, parseErr := Parse("story.yaml", []byte(text))
		if schemaErr := validate(text); (parseErr == nil) != legal || (schemaErr == nil) != legal {
			t.Errorf("%s: want legal=%t; parser: %v; schema: %v", step, legal, parseErr, schemaErr)
		}
	}
}
