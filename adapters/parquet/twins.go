package parquet

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/lakediff/lakediff/adapters/storage"
	"github.com/lakediff/lakediff/internal/samebytes"
	"github.com/lakediff/lakediff/internal/snapshot"
)

// Twins maps the index of each left file to that of a right one with the same bytes, in the same partition.
// Remote files are twins only of themselves, since fetching two to compare them costs as much as the diff.
func Twins(ctx context.Context, left, right []snapshot.File) (map[int]int, error) {
	// A footer holds the offsets and statistics of all the data, so files that differ seldom share one.
	type outline struct {
		size           int64
		partition, end string
	}
	leftSizes, rightSizes := sizesOf(left), sizesOf(right)
	outlineOf := func(f snapshot.File) (outline, error) {
		if storage.IsRemote(f.Path) || !leftSizes[f.Size] || !rightSizes[f.Size] {
			return outline{f.Size, f.PartitionLabel, f.Path}, nil
		}
		end, err := readEnd(f)
		return outline{f.Size, f.PartitionLabel, end}, err
	}
	candidates := map[outline][]int{}
	for j, f := range right {
		o, err := outlineOf(f)
		if err != nil {
			return nil, err
		}
		candidates[o] = append(candidates[o], j)
	}
	twins := map[int]int{}
	for i, f := range left {
		o, err := outlineOf(f)
		if err != nil {
			return nil, err
		}
		// A few tries bound the work where many files differ only in the middle.
		for k, j := range candidates[o][:min(len(candidates[o]), 4)] {
			same, err := sameBytes(ctx, f.Path, right[j].Path)
			if err != nil {
				return nil, err
			}
			if same {
				twins[i], candidates[o] = j, slices.Delete(candidates[o], k, k+1)
				break
			}
		}
	}
	return twins, nil
}

func sizesOf(files []snapshot.File) map[int64]bool {
	sizes := map[int64]bool{}
	for _, f := range files {
		sizes[f.Size] = true
	}
	return sizes
}

func readEnd(f snapshot.File) (string, error) {
	file, err := os.Open(f.Path)
	if err != nil {
		return "", storage.FileError(f.Path, err)
	}
	end := make([]byte, min(f.Size, 4096))
	_, err = file.ReadAt(end, f.Size-int64(len(end)))
	if err := errors.Join(err, file.Close()); err != nil {
		return "", storage.FileError(f.Path, err)
	}
	return string(end), nil
}

func sameBytes(ctx context.Context, a, b string) (same bool, err error) {
	if a == b {
		return true, nil
	}
	var files [2]*os.File
	var sizes [2]int64
	for i, path := range []string{a, b} {
		if files[i], err = os.Open(path); err != nil {
			return false, storage.FileError(path, err)
		}
		defer func() { err = errors.Join(err, files[i].Close()) }()
		if sizes[i], err = files[i].Seek(0, io.SeekEnd); err != nil {
			return false, storage.FileError(path, err)
		}
	}
	// What cannot be read is not the same, and is left for the engine to complain of.
	return sizes[0] == sizes[1] && samebytes.InFiles(ctx, files[0], files[1], sizes[0]), context.Cause(ctx)
}
