package lakediff

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/lakediff/lakediff/internal/engine"
	"github.com/lakediff/lakediff/internal/schema"
	"github.com/lakediff/lakediff/planner"
)

// fewRows is the most that is fetched in one go, without paging.
const fewRows = 10_000

// Added yields the rows that only the right side has, in key order. It stops after the first error.
func (r *Result) Added(ctx context.Context) iter.Seq2[Row, error] { return r.added(ctx, -1) }

// Removed yields the rows that only the left side has, in key order. It stops after the first error.
func (r *Result) Removed(ctx context.Context) iter.Seq2[Row, error] { return r.removed(ctx, -1) }

// Changed yields both sides of each changed row, in key order. It stops after the first error.
func (r *Result) Changed(ctx context.Context) iter.Seq2[ChangedRow, error] {
	return fetch(ctx, r, "changed", r.Summary.Changed, -1, r.changedRowReader())
}

// Cells yields the changed cells, in key order and then in column order. It stops after the first error.
func (r *Result) Cells(ctx context.Context) iter.Seq2[Cell, error] {
	return fetch(ctx, r, "cells", r.Summary.ChangedCells, -1, r.cellReader())
}

func (r *Result) added(ctx context.Context, limit int) iter.Seq2[Row, error] {
	return fetch(ctx, r, "added", r.Summary.Added, limit, r.layoutOf(planner.Right).read)
}

func (r *Result) removed(ctx context.Context, limit int) iter.Seq2[Row, error] {
	return fetch(ctx, r, "removed", r.Summary.Removed, limit, r.layoutOf(planner.Left).read)
}

// fetch yields the rows of one of the program's queries, of which there are at most total. A negative limit is none.
func fetch[T any](ctx context.Context, r *Result, name string, total int64, limit int, read func(engine.Row) T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		if total == 0 || limit == 0 {
			return
		}
		for row, err := range r.rowsOf(ctx, name, total, limit) {
			if err != nil {
				var none T
				yield(none, err)
				return
			}
			if !yield(read(row), nil) {
				return
			}
		}
	}
}

func (r *Result) rowsOf(ctx context.Context, name string, total int64, limit int) iter.Seq2[engine.Row, error] {
	return func(yield func(engine.Row, error) bool) {
		if r.session == nil || total <= fewRows || limit >= 0 && limit <= fewRows {
			rows, err := r.query(ctx, name, limit)
			for _, row := range rows {
				if !yield(row, nil) {
					return
				}
			}
			if err != nil {
				yield(nil, err)
			}
			return
		}
		query, err := r.compiled.Query(name, limit)
		if err != nil {
			yield(nil, err)
			return
		}
		for row, err := range r.session.runner.Stream(ctx, query) {
			if err != nil {
				err = fmt.Errorf("reading the result: %w", err)
			}
			if !yield(row, err) {
				return
			}
		}
	}
}

// layout says how some neighbouring columns of a query make a Row.
type layout struct {
	columns []string
	classes []schema.Class
}

func (r *Result) layoutOf(side planner.Side) layout {
	var l layout
	var ownNames []string
	for _, n := range r.compiled.Shown(side) {
		l.columns, l.classes = append(l.columns, n.Name), append(l.classes, n.On(side).Shown.Class())
		ownNames = append(ownNames, n.On(side).Name)
	}
	// A renamed column goes by its name on the right, as keys and cells do, unless a removed column has that name.
	if distinct := slices.Compact(slices.Sorted(slices.Values(l.columns))); len(distinct) < len(l.columns) {
		l.columns = ownNames
	}
	return l
}

func (r *Result) keyLayout() layout {
	l := layout{columns: r.compiled.KeyNames()}
	for _, key := range r.compiled.Key {
		l.classes = append(l.classes, key.Node.Right.Shown.Class())
	}
	return l
}

func (l layout) read(row engine.Row) Row {
	values := make([]Value, len(l.classes))
	for i, class := range l.classes {
		values[i] = readValue(row, i, class)
	}
	return Row{Columns: l.columns, Values: values}
}

func readValue(row engine.Row, column int, class schema.Class) Value {
	if row.IsNull(column) {
		return Value{}
	}
	return Value{text: row.Text(column), class: class}
}

func (r *Result) changedRowReader() func(engine.Row) ChangedRow {
	key, left, right := r.keyLayout(), r.layoutOf(planner.Left), r.layoutOf(planner.Right)
	return func(row engine.Row) ChangedRow {
		rest := row[len(key.columns):]
		return ChangedRow{Key: key.read(row), Old: left.read(rest), New: right.read(rest[len(left.columns):])}
	}
}

func (r *Result) cellReader() func(engine.Row) Cell {
	key := r.keyLayout()
	return func(row engine.Row) Cell {
		rest := row[len(key.columns):]
		cell := Cell{
			Key: key.read(row), Column: rest.Text(0), Path: rest.Text(1), Kind: ChangeKind(rest.Text(2)),
			Old: readValue(rest, 4, schema.Class(rest.Text(3))), New: readValue(rest, 6, schema.Class(rest.Text(5))),
		}
		cell.Old, cell.New = cell.Old.apartFrom(cell.New), cell.New.apartFrom(cell.Old)
		return cell
	}
}
