package history

// A Baseline lists the results that a team has accepted for now.
type Baseline struct {
	File     string     `json:"file"`
	Accepted []Accepted `json:"accepted"`
}

// Accepted is one rule that is broken, or undecided, on one probe.
type Accepted struct {
	Provider string `json:"provider" yaml:"provider"`
	Flow     string `json:"flow" yaml:"flow"`
	// Config tells apart configs that share a provider and a flow. Empty stands for all of them.
	Config string `json:"config,omitempty" yaml:"config,omitempty"`
	Rule   string `json:"rule" yaml:"rule"`
	// Probe is a config key. It is empty for a result that rests on no probe.
	Probe string `json:"probe,omitempty" yaml:"probe,omitempty"`
	// Verdict is the worst that is accepted: fail, inconclusive or warn.
	Verdict string `json:"verdict" yaml:"verdict"`
	Reason  string `json:"reason,omitempty" yaml:"reason,omitempty"`
	// Scenarios holds names or globs. With none, the entry accepts only what chance decides.
	Scenarios []string `json:"scenarios" yaml:"scenarios"`
}
