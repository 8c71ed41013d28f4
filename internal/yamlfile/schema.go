package yamlfile

import (
	"encoding"
	"encoding/json"
	"reflect"
	"strings"
	"time"

	"github.com/invopop/jsonschema"
)

// Shaper tells Schema what a Decoder accepts. Each shape is a value of a type
// that Decode understands, nil for a key with no value, or a *jsonschema.Schema.
type Shaper interface {
	YAMLShapes() []any
}

// Schema returns the JSON Schema of the files that decode into a struct. A
// field's `doc` tag is its description, and its `examples` tag a comma-separated
// list for editors to offer. The library's own reflector is of no use here,
// since it describes how a type is written as JSON.
func Schema(title string, root any) []byte {
	defs := definitions{}
	schema := defs.of(reflect.TypeOf(root))
	schema.Version, schema.Title, schema.Definitions = jsonschema.Version, title, jsonschema.Definitions(defs)
	text, _ := json.MarshalIndent(schema, "", "  ") // a schema always encodes
	return append(text, '\n')
}

type definitions jsonschema.Definitions

// substituted matches text that a Substitution may turn into another type.
const substituted = `\$\{`

func (d definitions) of(t reflect.Type) *jsonschema.Schema {
	switch target := reflect.New(t).Interface().(type) {
	case Shaper:
		return d.anyOf(target.YAMLShapes())
	case *time.Duration, encoding.TextUnmarshaler:
		return &jsonschema.Schema{Type: "string"}
	case *any, *Node, Decoder:
		return &jsonschema.Schema{}
	}
	orReference := func(name string) *jsonschema.Schema {
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{{Type: name}, {Type: "string", Pattern: substituted}}}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return d.of(t.Elem())
	case reflect.Struct:
		return d.object(t)
	case reflect.Slice:
		return &jsonschema.Schema{Type: "array", Items: d.of(t.Elem())}
	case reflect.Map:
		return &jsonschema.Schema{Type: "object", AdditionalProperties: d.of(t.Elem())}
	case reflect.String:
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{{Type: "string"}, {Type: "number"}, {Type: "boolean"}}}
	case reflect.Bool:
		return orReference("boolean")
	case reflect.Float32, reflect.Float64:
		return orReference("number")
	default:
		return orReference("integer")
	}
}

func (d definitions) anyOf(shapes []any) *jsonschema.Schema {
	var schemas []*jsonschema.Schema
	for _, shape := range shapes {
		switch shape := shape.(type) {
		case nil:
			schemas = append(schemas, &jsonschema.Schema{Type: "null"})
		case *jsonschema.Schema:
			schemas = append(schemas, shape)
		default:
			schemas = append(schemas, d.of(reflect.TypeOf(shape)))
		}
	}
	if len(schemas) == 1 {
		return schemas[0]
	}
	return &jsonschema.Schema{AnyOf: schemas}
}

// object defines a named struct once and refers to it, which lets types recur.
func (d definitions) object(t reflect.Type) *jsonschema.Schema {
	reference := &jsonschema.Schema{Ref: "#/$defs/" + t.Name()}
	if d[t.Name()] != nil {
		return reference
	}
	object := &jsonschema.Schema{Type: "object", Properties: jsonschema.NewProperties(), AdditionalProperties: jsonschema.FalseSchema}
	if t.Name() == "" {
		reference = object
	} else {
		d[t.Name()] = object
	}
	for _, field := range fieldsOf(reflect.New(t).Elem(), Pos{}) {
		property := d.of(field.value.Type())
		property.Description = field.tag.Get("doc")
		for _, example := range strings.FieldsFunc(field.tag.Get("examples"), func(r rune) bool { return r == ',' }) {
			property.Examples = append(property.Examples, example)
		}
		object.Properties.Set(field.key, property)
		if field.required {
			object.Required = append(object.Required, field.key)
		}
	}
	return reference
}
