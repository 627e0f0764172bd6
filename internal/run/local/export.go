package local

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

	"github.com/lakediff/lakediff/adapters/duckdb"
	"github.com/lakediff/lakediff/internal/engine"
	"github.com/lakediff/lakediff/internal/fault"
	"github.com/lakediff/lakediff/internal/output"
	"github.com/lakediff/lakediff/internal/run"
	"github.com/lakediff/lakediff/planner"
)

// export is the writing of one program's relations.
type export struct {
	conn    *duckdb.Conn
	program *planner.Program
}

// Export implements run.Backend. Nothing is in place until all is written.
func (b *Backend) Export(ctx context.Context, program *planner.Program, target string) error {
	if strings.Contains(target, "://") {
		return fault.Errorf("cannot export to %s", target).Advise("name a local folder or file")
	}
	e := export{b.Conn, program}
	if err := run.GuardOutput(run.SidesOf(e.program.Comparison), target); err != nil {
		return err
	}
	if strings.EqualFold(filepath.Ext(target), ".duckdb") {
		return e.exportDatabase(ctx, target)
	}
	return e.exportFolder(ctx, target)
}

func (e export) relations() []string {
	if e.program.Findings == nil {
		return run.Relations[:len(run.Relations)-1]
	}
	return run.Relations
}

func (e export) writeRelations(ctx context.Context, template string, relations any, path, target string) error {
	_, err := e.probeAttached(ctx, template, map[string]any{"Path": path, "Relations": relations})
	if refused := (*fs.PathError)(nil); errors.As(err, &refused) {
		err = refused.Err // The draft's name means nothing to the user.
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", target, err)
	}
	return nil
}

// probeAttached runs a template that may attach a database, and closes that again.
func (e export) probeAttached(ctx context.Context, template string, data any) ([]engine.Row, error) {
	rows, err := e.conn.Probe(ctx, template, data)
	_, detachErr := e.conn.Probe(context.WithoutCancel(ctx), "export_detach", nil)
	return rows, cmp.Or(err, detachErr)
}

func (e export) exportDatabase(ctx context.Context, target string) (err error) {
	if err := e.checkIsExport(ctx, target); err != nil {
		return fmt.Errorf("cannot write %s: %w; choose another name", target, err)
	}
	draft, err := output.NewDraft(target)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, draft.Discard()) }()
	if err := e.writeRelations(ctx, "export_database", e.relations(), draft.Path, target); err != nil {
		return err
	}
	return draft.Publish()
}

// checkIsExport keeps a slip of the hand from replacing a database that holds other things.
func (e export) checkIsExport(ctx context.Context, target string) error {
	path := output.Resolve(target)
	if _, err := os.Stat(path + ".wal"); err == nil {
		return errors.New("it is in use, or was not closed")
	}
	if info, err := os.Stat(path); err != nil || info.Size() == 0 {
		return nil
	}
	tables, err := e.probeAttached(ctx, "export_contents", path)
	for _, table := range tables {
		if !slices.Contains(run.Relations, table.Text(0)) {
			return fmt.Errorf("it holds %s, which is not part of an export", table.Text(0))
		}
	}
	return err
}

func (e export) exportFolder(ctx context.Context, target string) (err error) {
	if err := run.GuardExportFolder(run.SidesOf(e.program.Comparison), target); err != nil {
		return err
	}
	draft, err := output.NewDraft(target)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, draft.Discard()) }()
	if err := os.Mkdir(draft.Path, 0o777); err != nil {
		return err
	}
	if err := e.writeParquet(ctx, draft.Path, target); err != nil {
		return err
	}
	return run.PublishExportFolder(draft.Path, draft.Target)
}
