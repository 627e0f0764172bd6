package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/lakediff/lakediff"
	"github.com/lakediff/lakediff/internal/fieldpath"
)

// compareFlags say what is compared, and how.
type compareFlags struct {
	Key             nameList `group:"rows" short:"k" placeholder:"A,B" help:"Columns that identify a row. Without any, rows are only added or removed."`
	InferKey        bool     `group:"rows" help:"Find a key that is unique on both sides, and say which."`
	AllowDuplicates bool     `group:"rows" help:"Pair up the rows that share a key, in place of failing."`

	Columns        nameList `group:"scope" short:"c" placeholder:"PATH,..." help:"Compare only these columns or nested paths."`
	Exclude        nameList `group:"scope" short:"x" placeholder:"PATH,..." help:"Skip these columns or nested paths."`
	Rename         nameList `group:"scope" placeholder:"OLD=NEW" help:"A left column has another name on the right."`
	Where          []string `group:"scope" sep:"none" placeholder:"SQL" help:"Compare only the rows that pass this condition."`
	SchemaOnly     bool     `group:"scope" help:"Compare the schemas, and read no rows."`
	StructuralOnly bool     `group:"scope" help:"The same, and ignore types too."`

	Tolerance   []string `group:"values" short:"t" sep:"none" placeholder:"[PATH=]N" help:"Ignore differences up to 0.01, 0.5% or 2s, say. Repeatable."`
	IgnoreCase  bool     `group:"values" short:"i" help:"Ignore letter case in text."`
	Trim        bool     `group:"values" help:"Ignore white space around text."`
	EmptyAsNull bool     `group:"values" help:"Take empty text for NULL."`
	Unordered   nameList `group:"values" placeholder:"PATH[=FIELD]" help:"Ignore a list's order, or match its elements by a field."`

	Mask nameList `group:"output" placeholder:"PATH,..." help:"Hide these values in every output. They are still compared."`

	Accept nameList `group:"gate" placeholder:"WHAT[=LIMIT]" help:"Differences that leave the exit code 0. WHAT is added, removed, changed, column:NAME, schema or schema:KIND. LIMIT is a count, or a percentage of the left rows. Repeatable."`

	MergeBase bool            `group:"reading" help:"Compare RIGHT with the common ancestor of two Iceberg refs."`
	Reader    lakediff.Reader `group:"reading" enum:"auto,extension,files" default:"auto" placeholder:"NAME" help:"How to attach Delta and Iceberg tables: auto, extension or files."`
	FullScan  bool            `group:"reading" help:"Read even the files that both sides share."`
}

func (f *compareFlags) options() (lakediff.Options, error) {
	renames, err := f.renames()
	return lakediff.Options{
		Key:             f.Key,
		InferKey:        f.InferKey,
		Accept:          f.Accept,
		AllowDuplicates: f.AllowDuplicates,
		Columns:         f.Columns,
		Exclude:         f.Exclude,
		Rename:          renames,
		Where:           f.condition(),
		SchemaOnly:      f.SchemaOnly,
		StructuralOnly:  f.StructuralOnly,
		Tolerances:      f.Tolerance,
		IgnoreCase:      f.IgnoreCase,
		Trim:            f.Trim,
		EmptyAsNull:     f.EmptyAsNull,
		Unordered:       f.Unordered,
		Mask:            f.Mask,
		MergeBase:       f.MergeBase,
		Reader:          f.Reader,
		FullScan:        f.FullScan,
	}, err
}

// condition joins repeated --where flags. The line ends close any comment that a condition ends in.
func (f *compareFlags) condition() string {
	if len(f.Where) <= 1 {
		return strings.Join(f.Where, "")
	}
	return "(" + strings.Join(f.Where, "\n) AND (") + "\n)"
}

func (f *compareFlags) renames() (map[string]string, error) {
	renames := map[string]string{}
	for _, rename := range f.Rename {
		names := fieldpath.Split(rename, '=')
		if len(names) != 2 || names[0] == "" || names[1] == "" {
			return nil, fmt.Errorf("--rename %s: write OLD=NEW, with double quotes around a name that holds = or a comma", rename)
		}
		if other, repeated := renames[names[0]]; repeated && other != names[1] {
			return nil, fmt.Errorf("--rename gives %s two new names, %s and %s; keep one", names[0], other, names[1])
		}
		renames[names[0]] = names[1]
	}
	return renames, nil
}

// nameList is a repeatable flag whose values are also cut at the commas outside double quotes.
type nameList []string

// Decode implements kong.MapperValue.
func (l *nameList) Decode(ctx *kong.DecodeContext) error {
	var text string
	if err := ctx.Scan.PopValueInto("names", &text); err != nil {
		return err
	}
	// An unset shell variable must not pass for a choice.
	if strings.Trim(text, ", ") == "" {
		return errors.New("expected a name")
	}
	names := fieldpath.Split(text, ',')
	for _, name := range names {
		if len(names) > 1 {
			name = strings.TrimSpace(name)
		}
		if name != "" {
			*l = append(*l, name)
		}
	}
	return nil
}
