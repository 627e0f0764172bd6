package lakediff_test

import (
	"bytes"
	"encoding/base64"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/lakediff/lakediff"
)

func TestDurationsInOtherUnitsAreNotTheSame(t *testing.T) {
	db, dir := openDuckDB(t), t.TempDir()
	write := func(name string, unit arrow.TimeUnit) lakediff.Source {
		duration := &arrow.DurationType{Unit: unit}
		fields := []arrow.Field{{Name: "v", Type: duration}, {Name: "w", Type: arrow.ListOf(duration)}}
		var stream bytes.Buffer
		closeOrFail(t, ipc.NewWriter(&stream, ipc.WithSchema(arrow.NewSchema(fields, nil))))
		path := filepath.Join(dir, name)
		writeParquet(t, db, path, "SELECT 1::BIGINT AS v, [1::BIGINT] AS w",
			"KV_METADATA {'ARROW:schema': '"+base64.StdEncoding.EncodeToString(stream.Bytes())+"'}")
		return lakediff.Parquet(path)
	}
	seconds, millis := write("a.parquet", arrow.Second), write("b.parquet", arrow.Millisecond)

	result, err := lakediff.Diff(t.Context(), seconds, millis, lakediff.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer closeOrFail(t, result)
	want := []lakediff.SchemaChange{
		{Column: "v", Kind: lakediff.TypeChanged, OldType: "DURATION(s)", NewType: "DURATION(ms)"},
		{Column: "w[*]", Kind: lakediff.TypeChanged, OldType: "DURATION(s)", NewType: "DURATION(ms)"},
	}
	if !slices.Equal(result.SchemaChanges, want) || len(result.Notes) != len(want) {
		t.Errorf("got %v with the notes %q, want %v with a note each", result.SchemaChanges, result.Notes, want)
	}

	_, err = lakediff.Diff(t.Context(), lakediff.Parquet(dir), seconds, lakediff.Options{})
	if err == nil || !strings.Contains(err.Error(), "a duration in s in some files and in ms in others") {
		t.Errorf("a folder with both units gave %v", err)
	}
}
