package migrate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lakediff/lakediff/internal/sqltext"
)

// Table is a table's name in its parts: at most a catalog, a schema and the name itself.
type Table []string

// ParseTable reads a name as SQL spells it, so that nothing but a name ever reaches a statement.
func ParseTable(text string, dialect *Dialect) (Table, error) {
	quote := string(dialect.nameQuote)
	var table Table
	for rest := strings.TrimSpace(text); rest != ""; {
		length := strings.IndexAny(rest+".", ".;'\"` ")
		part := rest[:length]
		if rest[0] == dialect.nameQuote {
			if length, _ = dialect.syntax.Next(rest); length == sqltext.Unclosed {
				break
			}
			part = strings.ReplaceAll(rest[1:length-1], quote+quote, quote)
		}
		if table = append(table, part); part == "" {
			break
		}
		if length == len(rest) {
			return table, nil
		}
		if rest[length] != '.' {
			break
		}
		rest = rest[length+1:]
	}
	return nil, fmt.Errorf("%q is not a table's name; write [[CATALOG.]SCHEMA.]TABLE, with %s around an unusual part",
		text, quote)
}

func (t Table) String() string { return strings.Join(t, ".") }

// Spelled is the name as a dialect writes it.
func (t Table) Spelled(dialect *Dialect) (string, error) { return dialect.templates.Render("table", t) }

// Name is the last part.
func (t Table) Name() string { return t[len(t)-1] }

// Schema is the parts before the last.
func (t Table) Schema() Table { return t[:len(t)-1] }

// isPath reports whether this is Spark's way to name a Delta table by its location.
func (t Table) isPath() bool {
	return len(t) == 2 && strings.EqualFold(t[0], "delta") && strings.Contains(t[1], "/")
}

// sibling is the table beside this one whose name adds a suffix.
func (t Table) sibling(suffix string) Table {
	return append(slices.Clone(t.Schema()), t.Name()+suffix)
}
