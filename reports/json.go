package reports

import (
	"encoding/json"
	"io"
	"reflect"
	"regexp"

	"github.com/invopop/jsonschema"
)

var jsonSignature = regexp.MustCompile(`^\{\s*"generator": ?"hookvet"`)

func (r *Report) writeJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(r)
}

// Schema returns the JSON Schema of report.json. It allows further fields,
// which a later hookvet may add without changing the format's number.
func Schema() []byte {
	enums := map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[Verdict](): {Type: "string", Enum: []any{Pass, Fail, Warn, Skipped, Inconclusive}},
		reflect.TypeFor[Status]():  {Type: "string", Enum: []any{Passed, Failed, Partial, Untested}},
	}
	reflector := jsonschema.Reflector{
		Anonymous: true, ExpandedStruct: true, AllowAdditionalProperties: true,
		Mapper: func(t reflect.Type) *jsonschema.Schema {
			if enum := enums[t]; enum != nil {
				return new(*enum) // The reflector writes each field's description into it.
			}
			return nil
		},
	}
	schema := reflector.Reflect(&Report{})
	schema.Title = "hookvet report.json"
	text, _ := json.MarshalIndent(schema, "", "  ") // It holds only strings, numbers and lists.
	return append(text, '\n')
}
