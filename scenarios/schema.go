package scenarios

import (
	"encoding/json"

	"github.com/invopop/jsonschema"
)

// Schema returns the JSON Schema of one document of a scenario file, for
// editors. It knows the syntax; only Parse knows whether a story can happen.
func Schema() []byte {
	var bare []any
	keyed := objectSchema()
	keyed.MinProperties, keyed.MaxProperties = new(uint64(1)), new(uint64(1))
	for _, blank := range blankSteps {
		f := formOf(blank)
		options := f.optionsSchema()
		if _, ok := blank.(Change); ok {
			options = reference("change")
		}
		options.Description = f.doc
		keyed.Properties.Set(f.key, options)
		if standsAlone(blank) {
			bare = append(bare, f.key)
		}
	}
	f := scenarioForm(&Scenario{})
	root := f.mappingSchema()
	root.Version, root.Title, root.Description = jsonschema.Version, "hookvet scenario", f.doc
	root.Definitions = jsonschema.Definitions{
		"change": formOf(Change{}).optionsSchema(),
		stepsKey: {Type: "array", MinItems: new(uint64(1)), Items: anyOf(&jsonschema.Schema{Enum: bare}, keyed)},
	}
	text, _ := json.MarshalIndent(root, "", "  ") // A schema always encodes.
	return append(text, '\n')
}

// standsAlone reports whether a step's key is a whole step, as "settle" is.
func standsAlone(blank Step) bool { return checkStep(blank, place{}) == nil }

func (f form) optionsSchema() *jsonschema.Schema {
	shapes := []*jsonschema.Schema{f.mappingSchema()}
	if field, ok := f.field(f.short); ok {
		shapes = append(shapes, field.value.schema())
	} else if f.short == stepsKey && len(shapes[0].AnyOf) == 0 {
		shapes = append(shapes, reference(stepsKey))
	} else if f.steps == nil {
		shapes = append(shapes, &jsonschema.Schema{Type: "null"})
	}
	return anyOf(shapes...)
}

func (f form) mappingSchema() *jsonschema.Schema {
	object := objectSchema()
	for _, field := range f.fields {
		for _, key := range append([]string{field.key}, field.aliases...) {
			property := field.value.schema()
			property.Description = field.doc
			object.Properties.Set(key, property)
			// A form has at most one required field, which any spelling supplies.
			if field.required && field.implied == "" {
				object.AnyOf = append(object.AnyOf, &jsonschema.Schema{Required: []string{key}})
			}
		}
	}
	if f.steps != nil {
		object.Properties.Set(stepsKey, reference(stepsKey))
		object.Required = []string{stepsKey}
	}
	return object
}

func objectSchema() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "object", Properties: jsonschema.NewProperties(), AdditionalProperties: jsonschema.FalseSchema}
}

func reference(name string) *jsonschema.Schema { return &jsonschema.Schema{Ref: "#/$defs/" + name} }

func anyOf(shapes ...*jsonschema.Schema) *jsonschema.Schema { return &jsonschema.Schema{AnyOf: shapes} }
