package config

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/hookvet/hookvet/internal/expand"
	"github.com/hookvet/hookvet/internal/yamlfile"
)

// Secrets returns the strings to keep out of every output, longest first: the
// secret, passwords in URLs, and whatever is kept under a name that suggests a
// secret, be it an option, variable, header, field or environment variable.
func (c *Config) Secrets() []string {
	var secrets []string
	if c.Secret != "" {
		secrets = append(secrets, c.Secret)
	}
	for name, value := range c.env {
		secrets = append(secrets, SecretsIn(name, value)...)
	}
	for name, value := range c.OptionValues() {
		secrets = append(secrets, SecretsIn(name, value)...)
	}
	fixed := c.RunVariables(nil)
	for _, field := range c.namedTexts() {
		if value, err := field.Value.Text(fixed); err == nil {
			secrets = append(secrets, SecretsIn(field.Name, value)...)
		}
	}
	for _, text := range texts(c) {
		secrets = append(secrets, secretsInText(*text, fixed)...)
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	return slices.Compact(secrets)
}

// namedTexts returns the values whose names the user chose.
func (c *Config) namedTexts() yamlfile.Map[Text] {
	named := slices.Concat(c.Vars, c.Headers, c.App.Env)
	var addJSON func(name string, data JSON)
	addJSON = func(name string, data JSON) {
		named = append(named, yamlfile.Named[Text]{Name: name, Value: data.Leaf})
		for _, item := range data.Items {
			addJSON(name, item)
		}
		for _, field := range data.Fields {
			addJSON(field.Name, field.Value)
		}
	}
	for _, action := range c.allActions() {
		named = append(append(named, action.Headers...), action.Form...)
		if action.JSON != nil {
			addJSON("", *action.JSON)
		}
		named = append(named, flagValues(action.Run)...)
	}
	for _, process := range c.App.Run {
		named = append(named, flagValues(process.Value)...)
	}
	return named
}

// flagValues names each argument after the flag before it, as in --token VALUE.
func flagValues(argv Argv) yamlfile.Map[Text] {
	var named yamlfile.Map[Text]
	for i := 1; i < len(argv); i++ {
		if flag := argv[i-1].String(); strings.HasPrefix(flag, "-") && !strings.Contains(flag, "=") {
			named = append(named, yamlfile.Named[Text]{Name: flag, Value: argv[i]})
		}
	}
	return named
}

// secretsInText finds the secrets around a text's variables.
func secretsInText(text Text, fixed expand.Vars) []string {
	vars := sample(text)
	for name := range vars {
		vars[name] = cmp.Or(fixed[name], "\t") // ends whatever it stands in
	}
	plain, _ := text.Text(vars) // empty when linting
	return SecretsIn("", plain)
}

var (
	urlPassword = regexp.MustCompile(`://[^\s:/]*:(\S+)@`)
	assignment  = regexp.MustCompile(`([\w-]+)(?:=|: )((?:Bearer |Basic )?[^\s&;"']+)`)
	// These are called keys, but hold ids that reports need.
	publicKey = regexp.MustCompile(`(?i)idempotency|routing|partition`)
	// Hiding these words everywhere would garble reports and hide nothing.
	commonWord = regexp.MustCompile(`(?i)^(.{0,5}|postgres|rabbitmq|mariadb|password|secret|hookvet|(en|dis)abled|required)$`)
)

func looksSecret(name string) bool { return yamlfile.LooksSecret(name) && !publicKey.MatchString(name) }

// SecretsIn returns the secrets in a value that is kept under a name: all of it
// if the name suggests a secret, and any password or token in a URL.
func SecretsIn(name, value string) []string {
	var secrets []string
	add := func(secret string) {
		if secret = strings.TrimSpace(secret); !commonWord.MatchString(secret) {
			decoded, err := url.PathUnescape(secret)
			if err == nil && !commonWord.MatchString(decoded) {
				secrets = append(secrets, decoded)
			}
			secrets = append(secrets, secret, strings.ReplaceAll(url.QueryEscape(secret), "+", "%20"))
		}
	}
	if looksSecret(name) {
		add(value)
		if scheme, credential, ok := strings.Cut(value, " "); ok && slices.Contains([]string{"bearer", "basic", "token"}, strings.ToLower(scheme)) {
			add(credential)
		}
	}
	for _, match := range urlPassword.FindAllStringSubmatch(value, -1) {
		if add(match[1]); commonWord.MatchString(match[1]) {
			secrets = append(secrets, ":"+match[1]+"@")
		}
	}
	for _, match := range assignment.FindAllStringSubmatch(value, -1) {
		if looksSecret(match[1]) || strings.EqualFold(name, "cookie") {
			add(match[2][strings.LastIndexByte(match[2], ' ')+1:])
		}
	}
	return secrets
}
