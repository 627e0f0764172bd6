package migrate

import (
	"fmt"
	"slices"
)

// script is the statements of a file, grouped by the file's own transactions.
type script struct {
	statements []statement
	steps      []step
}

// step takes effect whole or not at all: one statement, or those from a BEGIN to its COMMIT or ROLLBACK.
type step []statement

func parseScript(text string, dialect *Dialect) (script, error) {
	statements, err := split(text, dialect)
	if err != nil {
		return script{}, err
	}
	parsed := script{statements: statements}
	var open step
	for _, s := range statements {
		ends := s.control == commits || s.control == rollsBack
		switch {
		case s.control == begins && open != nil:
			return script{}, fmt.Errorf("line %d: a transaction begins inside the one from line %d", s.line, open[0].line)
		case ends && open == nil:
			return script{}, fmt.Errorf("line %d: a transaction ends that the file did not begin; "+
				"remove this statement, or add a BEGIN", s.line)
		case ends:
			parsed.steps, open = append(parsed.steps, append(open, s)), nil
		case s.control == begins || open != nil:
			open = append(open, s)
		default:
			parsed.steps = append(parsed.steps, step{s})
		}
	}
	if open != nil {
		return script{}, fmt.Errorf("line %d: a transaction is never committed; add a COMMIT", open[0].line)
	}
	return parsed, nil
}

// body is the step without the BEGIN and COMMIT around it.
func (s step) body() []statement {
	if s[len(s)-1].control == commits {
		return s[1 : len(s)-1]
	}
	return s
}

// transaction returns what to run inside one transaction, or else the reason why the file cannot have one.
func (s script) transaction() (body []statement, obstacle string) {
	body = s.statements
	if len(s.steps) == 1 {
		body = s.steps[0].body()
	}
	for _, statement := range body {
		switch {
		case statement.control == checkpoints:
			return nil, "it holds a CHECKPOINT"
		case statement.control != noControl:
			return nil, "it has transactions of its own"
		case statement.accumulates:
			return nil, fmt.Sprintf("a rollback would not undo line %d", statement.line)
		}
	}
	// A transaction cannot detach what it has read. The end of the migration does that anyway.
	return slices.DeleteFunc(slices.Clone(body), func(one statement) bool {
		later := s.statements[one.number:]
		return one.detaches && !slices.ContainsFunc(later, func(next statement) bool { return next.attaches != "" })
	}), ""
}

// resume returns the settings to make again, and the steps still to run, to go on from a statement.
func (s script) resume(number int) (settings []statement, rest []step, err error) {
	first := slices.IndexFunc(s.steps, func(candidate step) bool { return candidate[len(candidate)-1].number >= number })
	if number < 1 || first < 0 {
		return nil, nil, fmt.Errorf("it has no statement %d, only %d", number, len(s.statements))
	}
	if begin := s.steps[first][0].number; begin != number {
		return nil, nil, fmt.Errorf("statement %d is inside the transaction that statement %d begins", number, begin)
	}
	for _, done := range s.statements[:number-1] {
		switch done.session {
		case leavesData:
			return nil, nil, fmt.Errorf("statement %d (line %d) kept data in a session that has ended", done.number, done.line)
		case leavesSetting:
			settings = append(settings, done)
		case leavesNothing:
		}
	}
	return settings, s.steps[first:], nil
}
