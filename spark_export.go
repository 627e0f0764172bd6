package lakediff

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/lakediff/lakediff/adapters/storage"
	"github.com/lakediff/lakediff/sql"
)

// exportOnSpark has the cluster write a Parquet folder for each relation, below a path as the server sees it.
func (r *Result) exportOnSpark(ctx context.Context, target string) error {
	if strings.EqualFold(path.Ext(target), ".duckdb") {
		return errors.New("--export: Spark cannot write a DuckDB database; name a folder")
	}
	if r.session.network.IsOffline() && storage.IsRemote(target) {
		return fmt.Errorf("--export: %s is remote, and cannot be written offline", target)
	}
	folder, err := r.session.server.Locate(target)
	if err != nil {
		return fmt.Errorf("--export: %w", err)
	}
	for _, side := range sides {
		input := r.compiled.Snapshot(side)
		for _, relation := range exported {
			if overlaps(folder+"/"+relation+".parquet", input.Location) {
				return fmt.Errorf("--export: writing to %s would change the %s side, %s; choose another folder", target, side, input.Operand)
			}
		}
	}
	if !storage.IsRemote(folder) {
		if err := guardInputs(r.compiled.Comparison, folder); err != nil { // It sees through links.
			return err
		}
	}
	script, err := sql.Spark.Render("export", map[string]any{
		"Folder": folder, "Relations": exported, "HasFindings": r.compiled.Findings != nil,
	})
	if err == nil {
		err = r.session.runner.Exec(ctx, script)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", target, err)
	}
	return nil
}

// overlaps reports whether a folder is, holds or lies within what a location names. The location can be a pattern.
func overlaps(folder, location string) bool {
	steps := func(uri string) []string {
		return strings.Split(path.Clean(strings.TrimPrefix(uri, "file:")), "/")
	}
	written, read := steps(folder), steps(location)
	for i := range min(len(written), len(read)) {
		if matches, _ := path.Match(read[i], written[i]); !matches && read[i] != written[i] {
			return false
		}
	}
	return location != ""
}
