package lakediff

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"iter"
	"strings"
)

// jsonVersion is the version of the JSON report. Fields are added within a version, and never removed or changed.
const jsonVersion = 1

// WriteJSON writes the whole result as one JSON object, without holding it in memory.
// Limit caps the added rows, the removed rows and the changed cells, as [Result.Sample] does. A negative one is none.
func (r *Result) WriteJSON(ctx context.Context, w io.Writer, limit int) error {
	head, err := marshal(struct {
		Version       int            `json:"version"`
		Left          SourceInfo     `json:"left"`
		Right         SourceInfo     `json:"right"`
		Key           []string       `json:"key"`
		Summary       Summary        `json:"summary"`
		SchemaChanges []SchemaChange `json:"schema_changes"`
		Columns       []ColumnCount  `json:"changed_by_column"`
		Notes         []string       `json:"notes"`
		Findings      []Finding      `json:"findings"`
		Verdict       *Verdict       `json:"verdict,omitempty"`
	}{
		jsonVersion, r.Left, r.Right, orEmpty(r.Key), r.Summary, orEmpty(r.SchemaChanges), orEmpty(r.Columns), orEmpty(r.Notes),
		orEmpty(r.Findings), r.Verdict,
	})
	if err != nil {
		return err
	}
	cells := r.Cells(ctx)
	if limit >= 0 {
		cells = r.sampledCells(ctx, limit)
	}

	// A bufio.Writer keeps its first error, and returns it from every later call.
	out := bufio.NewWriterSize(w, 1<<16)
	_, _ = out.Write(bytes.TrimSuffix(head, []byte("}")))
	if err := writeArray(out, "added", r.added(ctx, limit), Row.appendJSON); err != nil {
		return err
	}
	if err := writeArray(out, "removed", r.removed(ctx, limit), Row.appendJSON); err != nil {
		return err
	}
	if err := writeArray(out, "changed_cells", cells, Cell.appendJSON); err != nil {
		return err
	}
	_, _ = out.WriteString("}\n")
	return out.Flush()
}

// writeArray puts each item on a line of its own, so that line tools can work on a long report.
func writeArray[T any](out *bufio.Writer, name string, items iter.Seq2[T, error], appendJSON func(T, []byte) []byte) error {
	_, _ = out.WriteString(",\n\"" + name + "\":[")
	var line []byte
	separator := "\n"
	for item, err := range items {
		if err != nil {
			return err
		}
		line, separator = appendJSON(item, append(line[:0], separator...)), ",\n"
		if _, err := out.Write(line); err != nil {
			return err
		}
	}
	return out.WriteByte(']')
}

func (c Cell) appendJSON(out []byte) []byte {
	out = c.Key.appendJSON(append(out, `{"key":`...))
	out = appendJSONString(append(out, `,"column":`...), c.Column)
	out = appendJSONString(append(out, `,"path":`...), c.Path)
	out = appendJSONString(append(out, `,"kind":`...), string(c.Kind))
	out = c.Old.appendJSON(append(out, `,"old":`...))
	out = c.New.appendJSON(append(out, `,"new":`...))
	return append(out, '}')
}

// MarshalJSON writes a type that a column does not have on one side as null.
func (c SchemaChange) MarshalJSON() ([]byte, error) {
	orNull := func(text string) *string {
		if text == "" {
			return nil
		}
		return &text
	}
	return marshal(struct {
		Column    string     `json:"column"`
		Kind      ChangeKind `json:"kind"`
		OldType   *string    `json:"old_type"`
		NewType   *string    `json:"new_type"`
		OldColumn string     `json:"old_column,omitempty"`
	}{c.Column, c.Kind, orNull(c.OldType), orNull(c.NewType), c.OldColumn})
}

func marshal(value any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return appendJSONEscaped(nil, strings.TrimSpace(text.String())), err
}

func orEmpty[T any](list []T) []T { return append([]T{}, list...) }
