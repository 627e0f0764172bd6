package migrate

import (
	"slices"
	"strings"
)

// effect is what a statement does besides changing tables. It is judged from the statement's words.
type effect struct {
	control control
	session sessionUse
	// escapes says that a rollback does not, or may not, undo it.
	escapes bool
	// accumulates says that running it again may add to what it did the first time.
	accumulates bool
	// attaches is the path that an ATTACH opens.
	attaches string
	detaches bool
}

// control is a statement's part in transactions.
type control int

const (
	noControl control = iota
	begins
	commits
	rollsBack
	checkpoints // It cannot run inside a transaction.
)

// sessionUse is what a statement leaves in the session for later ones.
type sessionUse int

const (
	leavesNothing sessionUse = iota
	// leavesSetting can be had again by running the statement again: a default schema, a temporary view.
	leavesSetting
	// leavesData depends on the tables as they were at the time: a temporary table, a variable.
	leavesData
)

func duckdbEffect(ts tokens) effect {
	e := duckdbCommandEffect(ts)
	for i, t := range ts {
		if !ts.at(i + 1).is("(") {
			continue
		}
		// These functions hand SQL to another database, or maintain files, from within any query.
		function := strings.ToLower(strings.Trim(t.text, `"`))
		if strings.HasSuffix(function, "_execute") {
			e.escapes, e.accumulates = true, true
		} else if strings.HasPrefix(function, "ducklake_") || function == "force_checkpoint" || function == "checkpoint" {
			e.escapes = true
		}
	}
	return e
}

func duckdbCommandEffect(ts tokens) effect {
	switch strings.ToUpper(ts.at(0).text) {
	case "BEGIN", "START":
		return effect{control: begins}
	case "COMMIT", "END":
		return effect{control: commits}
	case "ROLLBACK", "ABORT":
		return effect{control: rollsBack}
	case "CHECKPOINT":
		return effect{control: checkpoints}
	case "FORCE":
		if ts.at(1).is("CHECKPOINT") {
			return effect{control: checkpoints}
		}
		return effect{session: leavesSetting, escapes: true}
	case "DETACH":
		return effect{session: leavesSetting, detaches: true}
	case "USE", "RESET", "LOAD", "DEALLOCATE":
		return effect{session: leavesSetting}
	case "INSTALL", "PRAGMA":
		return effect{session: leavesSetting, escapes: true}
	case "SET":
		return setEffect(ts)
	case "ATTACH":
		return attachEffect(ts)
	case "CREATE", "DROP":
		return createEffect(ts)
	case "COPY":
		return copyEffect(ts)
	case "PREPARE":
		return effect{session: leavesSetting, accumulates: ts.has("COPY")}
	case "EXPLAIN":
		// EXPLAIN ANALYZE runs its statement.
		return effect{escapes: ts.has("COPY", "EXPORT", "ATTACH", "CALL", "SECRET", "INSTALL", "COMMIT", "EXECUTE")}
	case "EXPORT", "IMPORT", "CALL", "EXECUTE":
		return effect{escapes: true}
	case "UPDATE":
		return effect{escapes: ts.at(1).is("EXTENSIONS") && !ts.has("SET")}
	}
	return effect{}
}

func setEffect(ts tokens) effect {
	// Anything but a literal may read a table, the clock or a sequence.
	if ts.has("VARIABLE", "VAR", "DECLARE") && ts.has("(", "SELECT", "FROM", "CURRENT_TIMESTAMP", "CURRENT_DATE") {
		return effect{session: leavesData}
	}
	return effect{session: leavesSetting}
}

func attachEffect(ts tokens) effect {
	e := effect{session: leavesSetting, escapes: true}
	for i, t := range ts {
		if quoted, ok := strings.CutPrefix(t.text, "'"); ok && e.attaches == "" {
			e.attaches = strings.ReplaceAll(strings.TrimSuffix(quoted, "'"), "''", "'")
		}
		// Opened for writing, a missing database is created.
		if t.is("READ_ONLY") && ts.at(i-1).is("(", ",") && ts.at(i+1).is(")", ",", "TRUE") {
			e.escapes = false
		}
	}
	if strings.HasPrefix(e.attaches, InMemory) {
		e.session = leavesData
	}
	return e
}

func createEffect(ts tokens) effect {
	words := ts[1:]
	for words.at(0).is("OR", "REPLACE", "GLOBAL", "LOCAL") {
		words = words[1:]
	}
	temporary := words.at(0).is("TEMP", "TEMPORARY")
	switch {
	case words.at(0).is("PERSISTENT"), words.at(0).is("SECRET") && ts[0].is("DROP"):
		return effect{escapes: true}
	case temporary && words.at(1).is("TABLE", "SEQUENCE"):
		return effect{session: leavesData}
	case temporary, words.at(0).is("SECRET"):
		return effect{session: leavesSetting}
	}
	return effect{}
}

func copyEffect(ts tokens) effect {
	depth := 0
	for i, t := range ts {
		switch {
		case t.is("("):
			depth++
		case t.is(")"):
			depth--
		case depth == 0 && t.is("FROM"):
			return effect{}
		case depth == 0 && t.is("TO"):
			// One file is replaced. A folder of files is added to.
			folder := ts[i:].has("APPEND", "PARTITION_BY", "PER_THREAD_OUTPUT", "FILE_SIZE_BYTES", "ROW_GROUPS_PER_FILE")
			return effect{escapes: true, accumulates: folder}
		}
	}
	return effect{escapes: true}
}

func sparkEffect(ts tokens) effect {
	switch strings.ToUpper(ts.at(0).text) {
	case "USE", "RESET", "ADD":
		return effect{session: leavesSetting}
	case "SET", "DECLARE":
		return setEffect(ts)
	case "CREATE", "DROP":
		return createEffect(ts)
	case "CACHE":
		if ts.has("SELECT") {
			return effect{session: leavesData}
		}
	case "EXECUTE":
		return effect{session: leavesData}
	}
	if ts.has(";") && ts.has("USE", "TEMP", "TEMPORARY") {
		return effect{session: leavesData}
	}
	return effect{}
}

func usesSession(statements []statement) bool {
	return slices.ContainsFunc(statements, func(s statement) bool { return s.session != leavesNothing })
}
