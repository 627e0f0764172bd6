package many

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/lakediff/lakediff/internal/fault"
	"github.com/lakediff/lakediff/internal/option"
	"github.com/lakediff/lakediff/internal/output"
	"github.com/lakediff/lakediff/internal/run"
)

func checkExport(target string) error {
	if strings.EqualFold(filepath.Ext(target), ".duckdb") {
		return fault.Errorf("%s %s: many tables are exported to a folder for each", option.Export, target).Advise("name a folder")
	}
	return nil
}

// placeExports gives each table a folder of its own, also on a disk that ignores letter case. On this machine they are
// written to a draft, so that a run which is stopped leaves no mixture of its own tables and an earlier run's.
func (b *batch) placeExports() (err error) {
	if b.opts.Export == "" {
		return nil
	}
	taken := map[string]bool{}
	for _, t := range b.pending() {
		name := folderName(t.Name)
		for first, n := name, 2; taken[folded(name)]; n++ {
			name = fmt.Sprintf("%s~%d", first, n)
		}
		taken[folded(name)], t.folder = true, name
	}
	if !b.opts.ExportsHere || strings.Contains(b.opts.Export, "://") {
		return nil
	}
	if info, err := os.Stat(b.opts.Export); err == nil && !info.IsDir() {
		return fault.Errorf("cannot write %s: it is a file", b.opts.Export).Advise("name a folder")
	}
	if b.draft, err = output.NewDraft(b.opts.Export); err != nil {
		return err
	}
	return os.Mkdir(b.draft.Path, 0o777)
}

func (b *batch) export(ctx context.Context, t *Table) error {
	target := strings.TrimSuffix(b.opts.Export, "/") + "/" + t.folder
	if b.draft == nil {
		return t.Result.Export(ctx, target)
	}
	if err := run.GuardExportFolder(t.job.Sides, target); err != nil {
		return err
	}
	draft := filepath.Join(b.draft.Path, t.folder)
	if err := t.Result.Export(ctx, draft); err != nil {
		return fault.Edit(err, strings.NewReplacer(draft, target).Replace)
	}
	return nil
}

// publishExports leaves the folder of a table that has no answer as it was.
func (b *batch) publishExports() error {
	if b.draft == nil {
		return nil
	}
	if _, err := os.Stat(b.draft.Target); err != nil {
		return b.draft.Publish()
	}
	for _, t := range b.pending() {
		if err := run.PublishExportFolder(filepath.Join(b.draft.Path, t.folder), filepath.Join(b.draft.Target, t.folder)); err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) discardExports() error {
	if b.draft == nil {
		return nil
	}
	return b.draft.Discard()
}

// folderName escapes, as in a URL, what could lead out of the folder, or make the name that of a database or a hidden one.
func folderName(table string) string {
	var name strings.Builder
	for i, r := range table {
		isInnerDot := r == '.' && i > 0 && i < len(table)-1 && !strings.EqualFold(table[i:], ".duckdb")
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-' || isInnerDot {
			name.WriteRune(r)
			continue
		}
		for _, b := range []byte(string(r)) {
			fmt.Fprintf(&name, "%%%02X", b)
		}
	}
	return name.String()
}
