package delta

import (
	"encoding/binary"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lakediff/lakediff/internal/deltatest"
)

func storedVector(positions ...uint64) []byte {
	data := deltatest.Bitmap(positions...)
	content := binary.BigEndian.AppendUint32([]byte{1}, uint32(len(data)))
	return binary.BigEndian.AppendUint32(append(content, data...), crc32.ChecksumIEEE(data))
}

func TestVectorsBySpark(t *testing.T) {
	var dense, run []uint64
	for id := range uint64(15000) {
		if id%3 == 0 {
			dense = append(dense, id)
		}
		if 1000 <= id && id < 4000 {
			run = append(run, id)
		}
	}
	want := map[string][]uint64{"part=0": dense, "part=1": run}
	files := at(t, load(t, fixture(t, "vectors")), "1").Files
	if len(files) != len(want) {
		t.Fatalf("got %d files", len(files))
	}
	for _, f := range files {
		rows, err := f.Deleted.Load(t.Context())
		check(t, err)
		if !slices.Equal(rows.ToArray(), want[f.PartitionLabel]) {
			t.Errorf("%s has the wrong %d rows deleted", f.PartitionLabel, rows.GetCardinality())
		}
	}
}

func TestVectors(t *testing.T) {
	positions := []uint64{3, 4, 1 << 33}
	good := storedVector(positions...)
	flipped := slices.Clone(good)
	flipped[len(good)-5] ^= 1
	const name = "ab/deletion_vector_d2c639aa-8816-431a-aaf6-d3fe2512ff61.bin"
	cases := []struct {
		name    string
		content []byte
		change  object
		rows    int64
		refusal string
	}{
		{name: "in a prefix folder", content: good},
		{name: "second in its file", content: append(storedVector(7), good[1:]...), change: object{"offset": len(storedVector(7))}},
		{name: "at an absolute path", content: good, change: object{"storageType": "p", "pathOrInlineDv": "file://ROOT/%61" + name[1:]}},
		{name: "inline", change: deltatest.InlineVector(positions...)},
		{name: "vacuumed", refusal: "is missing; VACUUM"},
		{name: "cut off", content: good[:len(good)-1], refusal: "is corrupt: it is cut off"},
		{name: "one bit flipped", content: flipped, refusal: "its checksum does not match"},
		{name: "a later format", content: append([]byte{2}, good[1:]...), refusal: "format version 2"},
		{name: "the wrong size", content: good, change: object{"sizeInBytes": 20}, refusal: "the log says 20"},
		{name: "the wrong count", content: good, change: object{"cardinality": 2}, refusal: "it deletes 3 rows, and the log says 2"},
		{name: "past the file's end", content: good, rows: 5, refusal: "of a file with 5 rows"},
		{name: "an unknown kind", change: object{"storageType": "x"}, refusal: `storage type "x"`},
		{name: "a bad name", change: object{"pathOrInlineDv": "short"}, refusal: `its name "short" is corrupt`},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			folder := create(t)
			v := object{
				"storageType": "u", "pathOrInlineDv": "ab^-aqEH.-t@S}K{vb[*k^", "offset": 1,
				"sizeInBytes": len(good) - 9, "cardinality": len(positions),
			}
			for field, value := range c.change {
				v[field] = value
			}
			v["pathOrInlineDv"] = strings.Replace(v["pathOrInlineDv"].(string), "ROOT", filepath.ToSlash(folder), 1)
			data := file{Path: "a", DeletionVector: v}
			if c.rows > 0 {
				data.Stats = deltatest.JSON(object{"numRecords": c.rows})
			}
			deltatest.Commit(t, folder, 1, data.Add())
			if c.content != nil {
				check(t, os.Mkdir(filepath.Join(folder, "ab"), 0o755))
				check(t, os.WriteFile(filepath.Join(folder, name), c.content, 0o644))
			}
			rows, err := at(t, load(t, folder), "").Files[0].Deleted.Load(t.Context())
			if c.refusal != "" {
				wantError(t, err, c.refusal)
			} else if err != nil || !slices.Equal(rows.ToArray(), positions) {
				t.Errorf("got %v, %v", rows, err)
			}
		})
	}
}

func TestZ85(t *testing.T) {
	for text, want := range map[string]string{
		"HelloWorld": "\x86\x4f\xd2\x6f\xb5\x59\xf7\x5b",
		"Hello##093": "\x86\x4f\xd2\x6f\x03\x00",
	} {
		if got, err := decodeZ85(text); string(got) != want || err != nil {
			t.Errorf("%s is %x, %v; want %x", text, got, err, want)
		}
	}
	for _, text := range []string{"Hell", "Hel o", "$$$$$", "##093Hello", "###$$"} {
		if got, err := decodeZ85(text); err == nil {
			t.Errorf("%s is %x, want an error", text, got)
		}
	}
}

// FuzzBitmap holds that any bytes give an error, or as many ascending positions as the log says.
func FuzzBitmap(f *testing.F) {
	var dense, run []uint64
	for i := range uint64(4100) {
		dense, run = append(dense, 2*i), append(run, i)
	}
	for _, seed := range [][]uint64{nil, {0}, {3, 4, 70000, 1 << 40}, dense, run} {
		f.Add(deltatest.Bitmap(seed...), uint16(len(seed)))
	}
	unsorted := deltatest.Bitmap(5, 9)
	unsorted[len(unsorted)-2] = 1
	f.Add(unsorted, uint16(2))
	f.Add(binary.LittleEndian.AppendUint64(deltatest.Bitmap()[:4], 1<<60), uint16(0))
	f.Fuzz(func(t *testing.T, data []byte, count uint16) {
		rows, err := decodeBitmap(data, int64(count))
		if err != nil {
			return
		}
		if positions := rows.ToArray(); len(positions) != int(count) || !slices.IsSorted(positions) {
			t.Errorf("got %v for a count of %d", positions, count)
		}
	})
}

// FuzzStoredVector holds that no offset or size in the log reaches outside the vector's file.
func FuzzStoredVector(f *testing.F) {
	content := storedVector(1, 2)
	f.Add(content, int64(1), int64(len(content)-9))
	f.Add(content, int64(1<<63-1), int64(1<<63-1))
	f.Add([]byte{}, int64(-1), int64(-1))
	f.Fuzz(func(t *testing.T, content []byte, offset, size int64) {
		v := vector{Offset: offset, SizeInBytes: size, Cardinality: 2}
		if rows, err := v.decodeStored(content); err == nil && rows.GetCardinality() != 2 {
			t.Errorf("got %v", rows)
		}
	})
}
