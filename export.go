package lakediff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lakediff/lakediff/internal/engine"
	"github.com/lakediff/lakediff/internal/output"
	"github.com/lakediff/lakediff/internal/schema"
)

// exported ends with the one relation that a result can lack.
var exported = []string{
	"diff_summary", "diff_schema", "diff_columns", "diff_added", "diff_removed", "diff_changed", "diff_cells", "diff_findings",
}

// Export writes every difference, as the relations of the SQL program. A target that ends in ".duckdb" becomes a
// database with a table for each. Any other is a folder, which gets a Parquet file for each.
//
// Nothing is in place until all is written. An earlier export is replaced, but never an input or another database.
// On Spark, the server writes a folder for each relation, and the summary last.
func (r *Result) Export(ctx context.Context, target string) error {
	switch {
	case r.session == nil:
		return errResultClosed
	case r.session.server != nil:
		return r.exportOnSpark(ctx, target)
	case strings.Contains(target, "://"):
		return fmt.Errorf("cannot export to %s: name a local folder or file", target)
	}
	if err := guardInputs(r.compiled.Comparison, target); err != nil {
		return err
	}
	if strings.EqualFold(filepath.Ext(target), ".duckdb") {
		return r.exportDatabase(ctx, target)
	}
	return r.exportFolder(ctx, target)
}

func (r *Result) writeRelations(ctx context.Context, template, path, target string) error {
	relations := exported
	if r.compiled.Findings == nil {
		relations = exported[:len(exported)-1]
	}
	_, err := r.probeAttached(ctx, template, map[string]any{"Path": path, "Relations": relations})
	if refused := (*fs.PathError)(nil); errors.As(err, &refused) {
		err = refused.Err // The draft's name means nothing to the user.
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", target, err)
	}
	return nil
}

// probeAttached runs a template that may attach a database, and closes that again.
func (r *Result) probeAttached(ctx context.Context, template string, data any) ([]engine.Row, error) {
	rows, err := r.session.conn.Probe(ctx, template, data)
	_, detachErr := r.session.conn.Probe(context.WithoutCancel(ctx), "export_detach", nil)
	return rows, cmp.Or(err, detachErr)
}

func (r *Result) exportDatabase(ctx context.Context, target string) (err error) {
	if err := r.checkIsExport(ctx, target); err != nil {
		return fmt.Errorf("cannot write %s: %w; choose another name", target, err)
	}
	draft, err := output.NewDraft(target)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, draft.Discard()) }()
	if err := r.writeRelations(ctx, "export_database", draft.Path, target); err != nil {
		return err
	}
	return draft.Publish()
}

// checkIsExport keeps a slip of the hand from replacing a database that holds other things.
func (r *Result) checkIsExport(ctx context.Context, target string) error {
	path := output.Resolve(target)
	if _, err := os.Stat(path + ".wal"); err == nil {
		return errors.New("it is in use, or was not closed")
	}
	if info, err := os.Stat(path); err != nil || info.Size() == 0 {
		return nil
	}
	tables, err := r.probeAttached(ctx, "export_contents", path)
	for _, table := range tables {
		if !slices.Contains(exported, table.Text(0)) {
			return fmt.Errorf("it holds %s, which is not part of an export", table.Text(0))
		}
	}
	return err
}

func (r *Result) exportFolder(ctx context.Context, target string) (err error) {
	if err := r.checkFitsParquet(); err != nil {
		return err
	}
	info, missing := os.Stat(target)
	if missing == nil && !info.IsDir() {
		return fmt.Errorf("cannot write %s: it is a file; name a folder, or a file that ends in .duckdb", target)
	}
	var files []string
	for _, relation := range exported {
		file := filepath.Join(target, relation+".parquet")
		if info, err := os.Lstat(file); err == nil && !info.Mode().IsRegular() {
			return fmt.Errorf("cannot write %s: it is not a plain file; choose another folder", file)
		}
		if err := guardInputs(r.compiled.Comparison, file); err != nil {
			return err
		}
		files = append(files, file)
	}

	draft, err := output.NewDraft(target)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, draft.Discard()) }()
	if err := os.Mkdir(draft.Path, 0o777); err != nil {
		return err
	}
	if err := r.writeRelations(ctx, "export_parquet", draft.Path, target); err != nil {
		return err
	}
	// A new folder appears at once. One that exists may hold other files.
	if missing != nil {
		return draft.Publish()
	}
	return replaceFiles(draft.Path, files)
}

// replaceFiles moves the files in from a folder, and removes those that the folder lacks.
func replaceFiles(from string, files []string) error {
	for _, file := range files {
		err := os.Rename(filepath.Join(from, filepath.Base(file)), file)
		if errors.Is(err, fs.ErrNotExist) {
			err = os.RemoveAll(file)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkFitsParquet refuses the integers that the engine would write as doubles.
func (r *Result) checkFitsParquet() error {
	wide := func(t schema.Type) bool { return t.Kind == schema.Integer && t.Bits > 64 }
	for _, side := range sides {
		for _, column := range r.compiled.Shown(side) {
			if column.On(side).Shown.Contains(wide) {
				return fmt.Errorf("--export: Parquet has no type for the 128-bit integers in %s; export to a .duckdb file", column.Path)
			}
		}
	}
	return nil
}
