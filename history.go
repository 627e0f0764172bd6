package lakediff

import (
	"context"
	"errors"
	"io"
	"iter"
	"time"

	"github.com/lakediff/lakediff/internal/fault"
	"github.com/lakediff/lakediff/internal/option"
	"github.com/lakediff/lakediff/internal/redact"
	"github.com/lakediff/lakediff/internal/run"
	"github.com/lakediff/lakediff/internal/snapshot"
)

// Commit is one version of a Delta or DuckLake table, or one snapshot of an Iceberg table.
type Commit struct {
	// Version and Parent are Delta versions or Iceberg snapshot ids. The first commit has no Parent. They are text,
	// because snapshot ids pass 2^53, which many readers of JSON round.
	Version   string    `json:"version"`
	Parent    string    `json:"parent,omitempty"`
	Time      time.Time `json:"time"`
	Operation string    `json:"operation"`
	// Refs are the branches and tags that point here.
	Refs []string `json:"refs"`
	// The row counts are nil where the metadata does not record them.
	AddedRows   *int64 `json:"added_rows"`
	RemovedRows *int64 `json:"removed_rows"`
	TotalRows   *int64 `json:"total_rows"`
	// Rewrites says that the commit replaced files. A row that it only copied then counts as both added and removed.
	Rewrites bool `json:"rewrites,omitempty"`

	// The rest is what the writer recorded, if anything. Predicate is the condition of an update, delete or merge, and
	// Message the writer's own remark. Both can hold values from the data.
	Predicate string `json:"predicate,omitempty"`
	Message   string `json:"message,omitempty"`
	User      string `json:"user,omitempty"`
	// Job names the job, application or query, and Engine the software that ran it.
	Job    string `json:"job,omitempty"`
	Engine string `json:"engine,omitempty"`
}

func commitOf(c snapshot.Commit) Commit {
	return Commit{
		Version: c.Version, Parent: c.Parent, Time: c.Time, Operation: c.Operation, Refs: orEmpty(c.Refs),
		AddedRows: c.AddedRows, RemovedRows: c.RemovedRows, TotalRows: c.TotalRows, Rewrites: c.Rewrites,
		Predicate: redact.Text(c.Predicate), Message: redact.Text(c.Message), User: c.User, Job: c.Job, Engine: c.Engine,
	}
}

// History lists the commits of a Delta, Iceberg or DuckLake table, newest first.
func History(ctx context.Context, table Source, engine Engine) (history []Commit, err error) {
	defer hideCredentials(&err)
	backend, err := engine.open(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, backend.Close()) }()
	commits, err := backend.History(ctx, table.source)
	for _, c := range commits {
		history = append(history, commitOf(c))
	}
	return history, err
}

// Revision is what one commit did to the rows and columns that the options choose.
// With neither a Result nor a Gap, it left them as they were.
type Revision struct {
	// Commit is what the table's log records.
	Commit Commit
	// Result compares the commit with its parent, under the names that the columns had then.
	// It is closed when the loop moves on, after which only its fields stay valid.
	Result *Result
	// Renamed gives the newest name of each of the result's columns that has been renamed since.
	Renamed map[string]string
	// Gap says why the commit cannot be compared, as after a vacuum. Commits that have left the history altogether make
	// one gap, whose Commit has only the Version of the newest, and as its Parent the last that is known before them.
	Gap string
}

// Changes compares each commit of a Delta, Iceberg or DuckLake table with its parent, newest first. It starts at the
// table's ref, and stops after the first error. Since is empty, or a ref as for [Source.At]: only later commits are compared.
//
// The options name columns as the table does at its ref, and follow them back through renames. The first commit is
// compared with an empty table. With [Options.Mask], a commit's Predicate and Message are hidden too.
func Changes(ctx context.Context, table Source, since string, opts Options) iter.Seq2[Revision, error] {
	return func(yield func(Revision, error) bool) {
		wanted := true
		err := changes(ctx, table, since, opts, func(revision Revision) bool {
			wanted = yield(revision, nil)
			return wanted
		})
		if err != nil && wanted {
			yield(Revision{}, err)
		}
	}
}

func changes(ctx context.Context, table Source, since string, opts Options, visit func(Revision) bool) (err error) {
	defer hideCredentials(&err)
	if err := errors.Join(opts.check(), opts.checkForChanges()); err != nil {
		return err
	}
	inner := opts.forRun()
	backend, err := opts.openBackend(ctx, inner)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, backend.Close()) }()
	return run.Changes(ctx, backend, table.source, since, inner, func(found run.Revision) bool {
		revision := Revision{Commit: commitOf(found.Commit), Renamed: found.Renamed, Gap: found.Gap}
		if len(opts.Mask) > 0 {
			redact.Withhold(&revision.Commit.Predicate, &revision.Commit.Message)
		}
		if found.Result != nil {
			// The engine goes on to the next commit, so the result does not own it.
			revision.Result = newResult(found.Result, session{io.NopCloser(nil)})
			defer func() { _ = revision.Result.Close() }()
		}
		return visit(revision)
	})
}

func (o Options) checkForChanges() error {
	switch {
	case len(o.Accept) > 0:
		return fault.Errorf("a history has no verdict").Advise("leave out %s", option.Accept)
	case o.MergeBase:
		return fault.Errorf("a history compares each commit with its parent").Advise("leave out %s", option.MergeBase)
	}
	return nil
}
