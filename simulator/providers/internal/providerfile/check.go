package providerfile

import (
	"cmp"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/hookvet/hookvet/internal/yamlfile"
	"github.com/hookvet/hookvet/scenarios"
)

// maxLarge bounds the padding of a large event.
const maxLarge = 4 << 20

// choose settles a word on one of a table's keys, or on the fallback if the file leaves it out.
func choose[T any](w *word, what, fallback string, known map[string]T) (err error) {
	w.Value, err = w.Pos.Choose(what, cmp.Or(w.Value, fallback), slices.Sorted(maps.Keys(known)))
	return err
}

func names[T ~string](list []T) []string {
	texts := make([]string, len(list))
	for i, item := range list {
		texts[i] = string(item)
	}
	return texts
}

func chooseState(name *string, pos yamlfile.Pos) (err error) {
	*name, err = pos.Choose("state", *name, names(scenarios.Payment.States()))
	return err
}

func chooseStates(words []word) error {
	for i := range words {
		if err := chooseState(&words[i].Value, words[i].Pos); err != nil {
			return err
		}
	}
	return nil
}

func chooseVerb(name *string, pos yamlfile.Pos) (err error) {
	*name, err = pos.Choose("change", *name, names(scenarios.Payment.Verbs()))
	return err
}

func checkStatus(status yamlfile.At[int]) error {
	if status.Pos.IsSet() && (status.Value < http.StatusOK || status.Value > 599) {
		return status.Pos.Errorf("an HTTP status is from 200 to 599")
	}
	return nil
}

func (f *File) checkFormats() error {
	err := cmp.Or(
		choose(&f.Amounts, "amount format", "minor", amountFormats),
		choose(&f.Times, "time format", "rfc3339", timeFormats),
		choose(&f.Format, "format", "json", bodyFormats),
		checkStatus(f.API.NotFound.Status),
	)
	for _, status := range f.Ack.Statuses {
		err = cmp.Or(err, checkStatus(status))
	}
	if err != nil {
		return err
	}
	if len(f.Currencies) > 0 {
		f.Currency = cmp.Or(f.Currency, f.Currencies[0])
	}
	if f.Large != nil && (f.Large.Bytes.Value < 1 || f.Large.Bytes.Value > maxLarge) {
		return f.Large.Bytes.Pos.Errorf("a large field holds from 1 byte to %d MiB", maxLarge>>20)
	}
	if outer := cmp.Or(f.Batch, &f.Body); f.Format.Value == "form" && outer.kind != yamlfile.Mapping && !outer.whole {
		return outer.pos.Errorf("a form needs keys and values")
	}
	if f.Account.Pos.IsSet() {
		f.Account.Value, err = f.Account.Pos.Choose("option", f.Account.Value, f.Options.Names())
	}
	return err
}

func (f *File) checkSignature() error {
	s := f.Signature
	if s == nil {
		return nil
	}
	if err := cmp.Or(
		choose(&s.Algorithm, "algorithm", "", algorithms),
		choose(&s.Key, "key encoding", "text", keyEncodings),
		choose(&s.Encoding, "encoding", "hex", digestEncodings),
	); err != nil {
		return err
	}
	places := slices.DeleteFunc([]bool{s.Header != nil, s.Field != "", s.Query != ""}, func(given bool) bool { return !given })
	if len(places) != 1 {
		return s.Pos.Errorf("say where the signature goes with exactly one of header, field and query")
	}
	s.Text, s.Value = cmp.Or(s.Text, variable(bodyName, s.Pos)), cmp.Or(s.Value, variable("signature", s.Pos))
	switch {
	case len(s.Text.variables) == 0:
		return s.Text.pos.Errorf("the signed text must hold something of the event, such as {{body}}")
	case !algorithms[s.Algorithm.Value].keyed && !slices.Contains(s.Text.variables, "secret"):
		return s.Text.pos.Errorf("%s takes no key, so the signed text must hold {{secret}}", s.Algorithm.Value)
	case !slices.Contains(s.Value.variables, "signature"):
		return s.Value.pos.Errorf("the value must hold {{signature}}")
	case s.Field != "" && slices.Contains(s.Text.variables, bodyName):
		return s.Text.pos.Errorf("a signature inside the body cannot cover the whole body: give a text of fields, such as {{body.id}}")
	}
	return nil
}

func (f *File) checkStates() error {
	for i := range f.States {
		if err := chooseState(&f.States[i].Name, f.States[i].Pos); err != nil {
			return err
		}
	}
	for _, e := range f.events() {
		if e.State.Pos.IsSet() {
			if err := chooseState(&e.State.Value, e.State.Pos); err != nil {
				return err
			}
		}
	}
	return chooseStates(f.Final)
}

// changeKey is how an event map names a change out of one state.
func changeKey(verb, from string) string { return verb + " from " + from }

func (f *File) checkChanges() error {
	for i := range f.Cannot {
		if name := f.Cannot[i].Name; name == string(scenarios.TestMode) || name == string(scenarios.Stale) {
			continue
		}
		if err := chooseVerb(&f.Cannot[i].Name, f.Cannot[i].Pos); err != nil {
			return err
		}
	}
	for _, changes := range f.eventMaps() {
		for i := range changes {
			if err := f.checkChange(&changes[i].Name, changes[i].Pos); err != nil {
				return err
			}
		}
	}
	for _, flow := range f.FlowNames() {
		if firstEvent(f.changesOf(flow)) == nil {
			return f.Pos.Errorf("no change sends an event: add one under changes, such as pay: payment.succeeded")
		}
	}
	return nil
}

func (f *File) checkChange(key *string, pos yamlfile.Pos) error {
	verb, from, specific := strings.Cut(*key, " from ")
	if err := chooseVerb(&verb, pos); err != nil {
		return err
	}
	if _, refused := f.Cannot.Get(verb); refused {
		return pos.Errorf("%s is also listed under cannot", verb)
	}
	if *key = verb; !specific {
		return nil
	}
	err := chooseState(&from, pos)
	*key = changeKey(verb, from)
	return err
}

// checkObjects checks the keys that name an object, or a field of one.
func (f *File) checkObjects() error {
	objects := append(f.Objects.Names(), bodyName)
	fields := slices.Clone(f.Sparse)
	if f.Large != nil {
		fields = append(fields, f.Large.Field)
	}
	for _, field := range fields {
		object, path, _ := strings.Cut(field.Value, ".")
		if !slices.Contains(objects, object) {
			return field.Pos.Unknown("object", object, objects)
		}
		if path == "" {
			return field.Pos.Errorf("name a field of the object, as in %s.description", object)
		}
	}
	for _, object := range f.PayloadOn {
		if !slices.Contains(objects, object.Value) {
			return object.Pos.Unknown("object", object.Value, objects)
		}
	}
	if len(f.PayloadOn) == 0 {
		if f.PayloadOn = []word{{Value: bodyName}}; slices.Contains(objects, paymentName) {
			f.PayloadOn[0].Value = paymentName
		}
	}
	return nil
}

var (
	hostForm     = regexp.MustCompile(`^([a-z0-9]([a-z0-9-]*[a-z0-9])?\.)+[a-z][a-z0-9-]+$`)
	endpointForm = regexp.MustCompile(`^(GET|POST) (/([\w.~:@-]+|\{[A-Za-z_]\w*\}))+$`)
	parameter    = regexp.MustCompile(`\{(\w+)\}`)
)

func (f *File) checkAPI() error {
	for _, host := range f.API.Hosts {
		if !hostForm.MatchString(host.Value) {
			return host.Pos.Errorf("a host is a bare name in lower case, such as api.example.com")
		}
	}
	mux := http.NewServeMux()
	for i := range f.API.Endpoints {
		e := &f.API.Endpoints[i]
		if !endpointForm.MatchString(e.Name) {
			return e.Pos.Errorf("an endpoint is GET or POST and a path, such as GET /payments/{payment_id}")
		}
		if !routes(mux, e.Name) {
			return e.Pos.Errorf("this path repeats a parameter, or cannot be told from an earlier endpoint's")
		}
		if err := f.checkEndpoint(&e.Value, e.Name, e.Pos); err != nil {
			return err
		}
	}
	return nil
}

// routes reports whether the mux takes a pattern. Its only way to refuse one is to panic.
func routes(mux *http.ServeMux, pattern string) (ok bool) {
	defer func() { ok = recover() == nil }()
	mux.Handle(pattern, http.NotFoundHandler())
	return true
}

func (f *File) checkEndpoint(e *endpoint, pattern string, pos yamlfile.Pos) error {
	object := e.object()
	switch {
	case e.Get.Value != "" && e.List.Value != "":
		return pos.Errorf("an endpoint has get or list, not both")
	case object.Value == "" && e.Reply == nil:
		return pos.Errorf("an endpoint needs get, list or a fixed reply")
	case object.Value == "":
		return nil
	case !slices.Contains(f.Objects.Names(), object.Value):
		return object.Pos.Unknown("object", object.Value, f.Objects.Names())
	}
	for _, name := range parameter.FindAllStringSubmatch(pattern, -1) {
		if _, given := e.Where.Get(name[1]); !given {
			e.Where = append(e.Where, yamlfile.Named[template]{Name: name[1], Value: *variable(name[1], pos)})
		}
	}
	if e.Get.Value == "" {
		e.Reply = cmp.Or(e.Reply, variable("items", pos))
	} else if e.Reply = cmp.Or(e.Reply, variable(object.Value, pos)); len(e.Where) == 0 {
		return pos.Errorf("get needs a {parameter} in the path, or where")
	}
	for _, bounds := range []yamlfile.Map[word]{e.Since, e.Until} {
		for i := range bounds {
			if err := choose(&bounds[i].Value, "time", "", rowTimes); err != nil {
				return err
			}
		}
	}
	return chooseStates(e.States)
}
