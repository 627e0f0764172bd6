// Package samebytes proves two files, or sections of them, to be the same. What cannot be read is not the same.
package samebytes

import (
	"bytes"
	"context"
	"errors"
	"io"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"
)

const blockSize = 128 << 10

var (
	blocks     = sync.Pool{New: func() any { return new([2][blockSize]byte) }}
	errNotSame = errors.New("not the same")
)

// InSections compares two sections.
func InSections(ctx context.Context, a, b *io.SectionReader) bool {
	buffers := blocks.Get().(*[2][blockSize]byte)
	defer blocks.Put(buffers)
	for at := int64(0); at < a.Size(); at += blockSize {
		size := min(a.Size()-at, blockSize)
		_, errA := a.ReadAt(buffers[0][:size], at)
		_, errB := b.ReadAt(buffers[1][:size], at)
		if errors.Join(errA, errB, ctx.Err()) != nil || !bytes.Equal(buffers[0][:size], buffers[1][:size]) {
			return false
		}
	}
	return a.Size() == b.Size()
}

// InFiles compares two files of that size, with a large part for each core. The first difference stops them all.
func InFiles(ctx context.Context, a, b io.ReaderAt, size int64) bool {
	work, ctx := errgroup.WithContext(ctx)
	part := max(size/int64(runtime.GOMAXPROCS(0))+1, 64*blockSize)
	for at := int64(0); at < size; at += part {
		length := min(size-at, part)
		work.Go(func() error {
			if !InSections(ctx, io.NewSectionReader(a, at, length), io.NewSectionReader(b, at, length)) {
				return errNotSame
			}
			return nil
		})
	}
	return work.Wait() == nil
}
