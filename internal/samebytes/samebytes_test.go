package samebytes

import (
	"bytes"
	"runtime"
	"testing"
)

func TestEveryPartIsCompared(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	const size, part = 200*blockSize + 7, (200*blockSize+7)/3 + 1
	a, b := make([]byte, size), make([]byte, size)
	same := func() bool { return InFiles(t.Context(), bytes.NewReader(a), bytes.NewReader(b), size) }
	if !same() {
		t.Fatal("equal bytes are not the same")
	}
	for _, at := range []int{0, blockSize - 1, blockSize, part - 1, part, 2*part - 1, 2 * part, size - 1} {
		b[at] = 1
		if same() {
			t.Errorf("another byte at %d was missed", at)
		}
		b[at] = 0
	}
	if b = b[:size-1]; same() {
		t.Error("a file that ends early is the same")
	}
}
