package lakediff

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lakediff/lakediff/internal/gate"
	"github.com/lakediff/lakediff/planner"
)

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

// Passed reports whether there are no differences, or only accepted ones.
func (r *Result) Passed() bool { return r.Equal() || r.Verdict != nil && r.Verdict.Accepted }

// resolveRules gives each column its name in the report, and refuses two rules for one thing.
func resolveRules(rules []gate.Rule, c *planner.Comparison) ([]gate.Rule, error) {
	var resolved []gate.Rule
	for _, rule := range rules {
		if rule.Subject == gate.Column {
			var err error
			if rule.Name, err = c.ColumnName(rule.Name); err != nil {
				return nil, fmt.Errorf("--accept %s: %w", rule.Text, err)
			}
		}
		if err := checkCountable(rule, c); err != nil {
			return nil, fmt.Errorf("--accept %s: %w", rule.Text, err)
		}
		i := slices.IndexFunc(resolved, func(other gate.Rule) bool { return other.What() == rule.What() })
		if i < 0 {
			resolved = append(resolved, rule)
		} else if resolved[i].Text != rule.Text {
			return nil, fmt.Errorf("--accept %s and --accept %s are rules for the same thing; keep one", resolved[i].Text, rule.Text)
		}
	}
	return resolved, nil
}

// checkCountable refuses a limit on something that this comparison does not count, which would always seem to be kept.
func checkCountable(rule gate.Rule, c *planner.Comparison) error {
	switch {
	case !rule.IsLimited() || rule.Subject == gate.Schema:
	case c.Options.SchemaOnly:
		return errors.New("only the schemas are compared, so this limit cannot be checked; leave it out")
	case rule.Subject != gate.Column:
	case len(c.Key) == 0:
		return errors.New("without a key no cell counts as changed, so this limit cannot be checked; give one with -k")
	case c.LeavesOut(rule.Name):
		return errors.New("-c or -x leaves the column out, so this limit cannot be checked; compare it, or drop the rule")
	}
	return nil
}

// judge counts each difference against the narrowest rule that covers it.
func (r *Result) judge(ctx context.Context, rules []gate.Rule) error {
	if len(rules) == 0 {
		return nil
	}
	ruleFor := map[string]gate.Rule{}
	for _, rule := range rules {
		ruleFor[rule.What()] = rule
	}
	order := []string{gate.Added, gate.Removed, gate.Changed}
	counts := map[string]int64{gate.Added: r.Summary.Added, gate.Removed: r.Summary.Removed}

	var ruled []string
	for _, column := range r.Columns {
		if what := gate.Column + ":" + column.Column; ruleFor[what].Text != "" {
			ruled, counts[what] = append(ruled, column.Column), column.Count
		}
	}
	var err error
	if counts[gate.Changed], err = r.changedOutside(ctx, ruled); err != nil {
		return err
	}
	for _, rule := range rules {
		if !slices.Contains(order, rule.What()) {
			order = append(order, rule.What())
		}
	}
	for _, change := range r.SchemaChanges {
		what := gate.Schema + ":" + string(change.Kind)
		if ruleFor[what].Text == "" && ruleFor[gate.Schema].Text != "" {
			what = gate.Schema
		}
		if counts[what]++; !slices.Contains(order, what) {
			order = append(order, what)
		}
	}

	r.Verdict = &Verdict{Accepted: true}
	for _, what := range order {
		rule, covered := ruleFor[what]
		if !covered && counts[what] == 0 {
			continue
		}
		check := Check{What: what, Count: counts[what], Rule: rule.Text, Limit: rule.Limit(r.Summary.LeftRows)}
		check.Accepted = covered && (check.Limit == nil || check.Count <= *check.Limit)
		r.Verdict.Checks, r.Verdict.Accepted = append(r.Verdict.Checks, check), r.Verdict.Accepted && check.Accepted
	}
	return nil
}

// changedOutside counts the changed rows that have a change in some other column than these.
func (r *Result) changedOutside(ctx context.Context, columns []string) (int64, error) {
	if len(columns) == 0 {
		return r.Summary.Changed, nil
	}
	query, err := r.compiled.ChangedOutside(columns)
	if err != nil {
		return 0, err
	}
	rows, err := r.session.runner.Query(ctx, query)
	if err != nil {
		return 0, fmt.Errorf("--accept: %w", err)
	}
	return rows[0].Int(0), nil
}
