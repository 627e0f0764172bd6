package migrate

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// Resolution is the user's word on what became of an unfinished migration.
type Resolution struct {
	Version           *int
	Applied, Reverted bool
	ResumeAt          int
	// Force takes the lock from a run that may be alive. Alone, it only frees the lock.
	Force bool
}

func (r Resolution) validate() error {
	choices := 0
	for _, chosen := range []bool{r.Applied, r.Reverted, r.ResumeAt != 0} {
		if chosen {
			choices++
		}
	}
	if choices == 1 && r.Version != nil || choices == 0 && r.Version == nil && r.Force {
		return nil
	}
	return errors.New("give the unfinished migration's version and one of --resume-at N, --applied and --reverted; " +
		"or --force alone, to free the lock")
}

// Resolve settles an unfinished migration. It runs none of its statements.
func Resolve(ctx context.Context, target Target, files []File, resolution Resolution) (err error) {
	if err := resolution.validate(); err != nil {
		return err
	}
	if target.Dialect.embedded && !target.fileExists() {
		return fmt.Errorf("%s does not exist, so it has nothing to resolve; check --database", target.Database)
	}
	s, err := target.open(ctx, writing)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.close(ctx)) }()
	rows, err := s.readState(ctx)
	if err == nil && len(rows) > 0 {
		err = s.lock(ctx, resolution.Force)
	}
	if err != nil {
		return err
	}
	entries, err := s.survey(ctx, files)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(entries, func(e Entry) bool { return e.left.Phase != "" })
	s.unfinished = i >= 0
	switch {
	case resolution.Version == nil:
		return nil
	case i < 0 || s.holder == "":
		return errors.New("no migration is unfinished, so there is nothing to resolve; see: lakediff migrate status")
	case entries[i].Version != *resolution.Version:
		return fmt.Errorf("the unfinished migration is %03d, not %03d", entries[i].Version, *resolution.Version)
	}
	return s.settle(ctx, entries[i], resolution)
}

func (s *store) settle(ctx context.Context, e Entry, resolution Resolution) error {
	if e.File == "" && !resolution.Reverted {
		return problemf(ErrMissing, "the file of migration %03d is missing; restore it, or check --migrations-dir", e.Version)
	}
	if resolution.ResumeAt != 0 {
		parsed, err := e.file.script(s.dialect)
		if err != nil {
			return err
		}
		if _, _, err := parsed.resume(resolution.ResumeAt); err != nil {
			return fmt.Errorf("%s cannot resume there: %w; choose another statement, or finish it by hand and pass --applied",
				e.File, err)
		}
		return s.note(ctx, progress{
			Version: e.Version, Phase: resumable, Statement: resolution.ResumeAt, Statements: len(parsed.statements),
			Detail: digestStatements(parsed.statements[:resolution.ResumeAt-1]),
		})
	}
	if resolution.Applied {
		if err := s.addToHistory(ctx, &e); err != nil {
			return err
		}
	}
	if _, err := s.change(ctx, "state_clear", s.row(s.holder)); err != nil {
		return err
	}
	s.holder = ""
	return nil
}
