package lakediff_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"

	"github.com/lakediff/lakediff"
	"github.com/lakediff/lakediff/adapters/duckdb"
)

// upsertTable is written as a streaming writer does: a commit adds rows, and equality deletes for their keys.
// Its manifests come from iceberg-go. The key column is named like one that the engine adds, to catch a mix-up.
type upsertTable struct {
	t         *testing.T
	conn      *duckdb.Conn
	folder    string
	manifests []iceberg.ManifestFile
	snapshots []string
}

type upsertKey struct{ part, id int64 }

var (
	upsertSchema = iceberg.NewSchemaWithIdentifiers(0, []int{1, 2},
		iceberg.NestedField{ID: 1, Name: "part", Type: iceberg.PrimitiveTypes.Int64, Required: true},
		iceberg.NestedField{ID: 2, Name: "file_index", Type: iceberg.PrimitiveTypes.Int64, Required: true},
		iceberg.NestedField{ID: 3, Name: "value", Type: iceberg.PrimitiveTypes.Int64})
	upsertSpecs = []iceberg.PartitionSpec{
		iceberg.NewPartitionSpecID(0),
		iceberg.NewPartitionSpecID(1,
			iceberg.PartitionField{SourceIDs: []int{1}, FieldID: 1000, Name: "part", Transform: iceberg.IdentityTransform{}}),
	}
)

const everyPart = -1

func (u *upsertTable) check(err error) {
	u.t.Helper()
	if err != nil {
		u.t.Fatal(err)
	}
}

// add writes a data or delete file with these ids, and a manifest for it, as part of commit number.
func (u *upsertTable) add(number int64, content iceberg.ManifestEntryContent, part int64, ids []int64) {
	path := fmt.Sprintf("%s/%d.parquet", u.folder, len(u.manifests))
	u.check(u.conn.Exec(u.t.Context(), fmt.Sprintf(`COPY (SELECT %d::BIGINT AS part, unnest(%s::BIGINT[]) AS file_index, %d::BIGINT AS value)
		TO '%s' (FIELD_IDS {part: 1, file_index: 2, value: 3})`, part, strings.ReplaceAll(fmt.Sprint(ids), " ", ","), number, path)))
	spec, partition := upsertSpecs[1], map[int]any{1000: part}
	if part == everyPart {
		spec, partition = upsertSpecs[0], nil
	}
	file, err := iceberg.NewDataFileBuilder(spec, content, path, iceberg.ParquetFile, partition, nil, nil, int64(len(ids)), 1)
	u.check(err)
	bound := func(id int64) map[int][]byte {
		return map[int][]byte{2: binary.LittleEndian.AppendUint64(nil, uint64(id))}
	}
	file.LowerBoundValues(bound(slices.Min(ids))).UpperBoundValues(bound(slices.Max(ids))).NullValueCounts(map[int]int64{2: 0})
	kind := iceberg.ManifestContentData
	if content == iceberg.EntryContentEqDeletes {
		kind = iceberg.ManifestContentDeletes
		file.EqualityFieldIDs([]int{2})
	}
	var avro bytes.Buffer
	writer, err := iceberg.NewManifestWriter(2, &avro, spec, upsertSchema, number, iceberg.WithManifestWriterContent(kind))
	u.check(err)
	u.check(writer.Add(iceberg.NewManifestEntry(iceberg.EntryStatusADDED, &number, nil, nil, file.Build())))
	u.check(writer.Close())
	u.check(os.WriteFile(path+".avro", avro.Bytes(), 0o600))
	u.manifests = append(u.manifests, iceberg.NewManifestFile(2, path+".avro", int64(avro.Len()), int32(spec.ID()), number).
		Content(kind).SequenceNum(number, number).AddedFiles(1).Build())
}

func (u *upsertTable) commit(number int64) lakediff.Source {
	var avro bytes.Buffer
	list := fmt.Sprintf("%s/list-%d.avro", u.folder, number)
	u.check(iceberg.WriteManifestList(2, &avro, number, nil, &number, 0, u.manifests))
	u.check(os.WriteFile(list, avro.Bytes(), 0o600))
	u.snapshots = append(u.snapshots, fmt.Sprintf(`{"snapshot-id": %d, "sequence-number": %[1]d, "manifest-list": %q}`, number, list))
	metadata, err := json.Marshal(map[string]any{
		"format-version": 2, "location": u.folder, "schemas": []any{upsertSchema}, "partition-specs": upsertSpecs,
		"snapshots": json.RawMessage("[" + strings.Join(u.snapshots, ",") + "]"),
	})
	u.check(err)
	u.check(os.WriteFile(u.folder+"/table.metadata.json", metadata, 0o600))
	return lakediff.Iceberg(u.folder + "/table.metadata.json").At(fmt.Sprint(number))
}

func TestIcebergUpsertStreamAgreesWithAModel(t *testing.T) {
	const commits, parts = 40, 3
	conn, err := duckdb.Open(t.Context(), duckdb.Config{})
	table := &upsertTable{t: t, conn: conn, folder: t.TempDir()}
	table.check(err)
	defer func() { table.check(conn.Close()) }()

	random, rows := rand.New(rand.NewPCG(1, 2)), map[upsertKey]int64{}
	var sources []lakediff.Source
	var states []map[upsertKey]int64
	for number := int64(1); number <= commits; number++ {
		part, first := random.Int64N(parts), random.Int64N(12)
		ids := []int64{first, first + 1 + random.Int64N(4)}
		isUpsert := number == 1 || random.IntN(4) > 0
		if !isUpsert && random.IntN(2) == 0 {
			part = everyPart
		}
		table.add(number, iceberg.EntryContentEqDeletes, part, ids)
		maps.DeleteFunc(rows, func(k upsertKey, _ int64) bool {
			return slices.Contains(ids, k.id) && (part == everyPart || part == k.part)
		})
		if isUpsert {
			table.add(number, iceberg.EntryContentData, part, ids)
			rows[upsertKey{part, ids[0]}], rows[upsertKey{part, ids[1]}] = number, number
		}
		sources, states = append(sources, table.commit(number)), append(states, maps.Clone(rows))
	}

	onlyDeletedRows := 0
	for range 12 {
		l, r := random.IntN(commits), random.IntN(commits)
		want := lakediff.Summary{LeftRows: int64(len(states[l])), RightRows: int64(len(states[r]))}
		for key, old := range states[l] {
			if value, kept := states[r][key]; !kept {
				want.Removed++
			} else if value != old {
				want.Changed++
			}
		}
		want.Added, want.ChangedCells = want.RightRows-want.LeftRows+want.Removed, want.Changed
		for _, fullScan := range []bool{false, true} {
			opts := lakediff.Options{FullScan: fullScan, Reader: lakediff.ReaderFiles}
			result := icebergDiff(t, sources[l], sources[r], opts)
			if result.Summary != want {
				t.Errorf("commit %d against %d, full scan %t: got %+v, want %+v", l+1, r+1, fullScan, result.Summary, want)
			}
			// A few for each of the three views, however many commits there are.
			if joins := strings.Count(result.SQL(), "ANTI JOIN read_parquet"); joins > 12 {
				t.Errorf("the program has %d joins with delete files", joins)
			}
			onlyDeletedRows += strings.Count(result.SQL(), "SEMI JOIN read_parquet")
		}
	}
	if onlyDeletedRows == 0 {
		t.Error("files that only gained equality deletes are compared whole")
	}
}
