package local

import (
	"context"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/lakediff/lakediff/internal/scratch"
	"github.com/lakediff/lakediff/planner"
)

// DuckDB cannot spill the first rows of a temporary table, which take about 30 kB for each column. The results of many
// tables would so fill any memory limit, however few their differences.
const (
	// residentColumns is how many columns of results may stay in memory, so that a small run needs no disk.
	residentColumns = 500
	// helperColumns is about how many columns a result has besides those of the two sides.
	helperColumns = 30
	// resultsPerFile keeps checkpoints short, since each writes a file's whole catalog.
	resultsPerFile = 50
)

// shelf keeps results in database files in the temporary folder, each in a schema of its own.
type shelf struct {
	// The lock is held while a file is written, because a checkpoint cannot run beside another session's writing.
	sync.Mutex
	columns, results int
}

// place is where one result is shelved.
type place struct{ Path, Database, Schema, Table string }

// Shelve implements run.Session. The session finds the tables that have moved through its search path.
func (b *Backend) Shelve(ctx context.Context, program *planner.Program) error {
	if _, err := b.Probe(ctx, "drop_definitions", program.OnlyForFindings()); err != nil {
		return err
	}
	b.shelf.Lock()
	defer b.shelf.Unlock()
	if b.shelf.columns += 2*len(program.Row.Fields) + helperColumns; b.shelf.columns <= residentColumns {
		return nil
	}
	return scratch.Explain(b.TempDir(), b.moveToShelf(ctx, program))
}

func (b *Backend) moveToShelf(ctx context.Context, program *planner.Program) error {
	database := fmt.Sprint("lakediff_shelf_", b.shelf.results/resultsPerFile)
	to := place{Path: filepath.Join(b.TempDir(), database+".duckdb"), Database: database, Schema: fmt.Sprint("result_", b.shelf.results)}
	if b.shelf.results%resultsPerFile == 0 {
		if _, err := b.Probe(ctx, "shelf_attach", to); err != nil {
			return err
		}
	}
	b.shelf.results++
	if _, err := b.Probe(ctx, "shelf_enter", to); err != nil {
		return err
	}
	for _, to.Table = range program.ResultTables() {
		// A step that had no work has made no table. One that fails to move for another reason stays readable where it is.
		_, _ = b.Probe(ctx, "shelf_move", to)
	}
	_, err := b.Probe(ctx, "shelf_checkpoint", to)
	return err
}
