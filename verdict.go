package lakediff

// Verdict says whether the differences stay within what was accepted.
type Verdict struct {
	// Accepted is set when every check is.
	Accepted bool `json:"accepted"`
	// Checks has one entry for each kind of difference that was found, or that a rule names.
	Checks []Check `json:"checks"`
}

// Check holds one kind of difference against the rule that covers it.
type Check struct {
	// What is spelled as in a rule: added, removed, changed, column:NAME, schema or schema:KIND.
	What  string `json:"what"`
	Count int64  `json:"count"`
	// Rule is the rule as it was given. It is empty when none covers these differences.
	Rule string `json:"rule,omitempty"`
	// Limit is the largest count that the rule allows, and nil when it sets no limit.
	Limit    *int64 `json:"limit,omitempty"`
	Accepted bool   `json:"accepted"`
}
