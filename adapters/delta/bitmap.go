package delta

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

var (
	errCutOff    = errors.New("it is cut off")
	errMalformed = errors.New("its bitmap is malformed")
)

// portableMagic starts a 64-bit Roaring bitmap in the portable format.
const portableMagic = 1681511377

// decodeBitmap reads the positions in a deletion vector, of which the log says there are count.
func decodeBitmap(data []byte, count int64) (rows *roaring64.Bitmap, err error) {
	const headerSize, leastBucketSize = 12, 8
	if len(data) < headerSize {
		return nil, errCutOff
	}
	if magic := binary.LittleEndian.Uint32(data); magic != portableMagic {
		return nil, fmt.Errorf("its bitmap has the unknown format %d", magic)
	}
	// The library allocates whatever the header asks for, and can panic on containers that contradict it.
	if buckets := binary.LittleEndian.Uint64(data[4:]); buckets > uint64(len(data)/leastBucketSize) {
		return nil, errMalformed
	}
	defer func() {
		if recover() != nil {
			rows, err = nil, errMalformed
		}
	}()
	stored := roaring64.New()
	if _, err := stored.ReadFrom(bytes.NewReader(data[4:])); err != nil {
		return nil, errMalformed
	}
	if found := stored.GetCardinality(); found != uint64(count) {
		return nil, fmt.Errorf("it deletes %d rows, and the log says %d", found, count)
	}
	return rebuild(stored)
}

// rebuild copies a bitmap value by value, so that the copy is sound whatever the bytes were. The library's own
// Validate does not serve: it also rejects bitmaps that are merely not as small as they could be.
func rebuild(stored *roaring64.Bitmap) (*roaring64.Bitmap, error) {
	rows := roaring64.New()
	var least uint64
	batch := make([]uint64, 1024)
	for values := stored.ManyIterator(); ; {
		n := values.NextMany(batch)
		if n == 0 {
			break
		}
		for _, value := range batch[:n] {
			if value < least || value > math.MaxInt64 {
				return nil, errMalformed
			}
			least = value + 1
		}
		rows.AddMany(batch[:n])
	}
	if rows.GetCardinality() != stored.GetCardinality() {
		return nil, errMalformed
	}
	return rows, nil
}

const z85Digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"

// decodeZ85 reads ZeroMQ's base 85, in which five characters stand for four bytes.
func decodeZ85(text string) ([]byte, error) {
	if len(text)%5 != 0 {
		return nil, errCutOff
	}
	data := make([]byte, 0, len(text)/5*4)
	for ; text != ""; text = text[5:] {
		group := text[:5]
		if len(text) == 5 {
			// Spark fills the last group with zero bytes. Rust writers shorten it, with a leading # for each byte.
			group = strings.TrimLeft(group, "#")
		}
		size := max(len(group)-1, 0)
		var word uint64
		for i := range len(group) {
			digit := strings.IndexByte(z85Digits, group[i])
			if word = word*85 + uint64(digit); digit < 0 || word>>(8*size) != 0 {
				return nil, fmt.Errorf("%q is not Z85", text[:5])
			}
		}
		data = append(data, binary.BigEndian.AppendUint32(nil, uint32(word))[4-size:]...)
	}
	return data, nil
}
