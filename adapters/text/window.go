package text

import (
	"bytes"
	"errors"
	"io"
	"unicode/utf8"
)

const windowBytes = 256 << 10

var (
	// errShort says that a row goes on past the end of the window.
	errShort = errors.New("the row is not complete")
	// errLongRow says that a row passes MaxRowBytes.
	errLongRow = errors.New("the row is too long")
)

type encodingError struct{ line int }

func (*encodingError) Error() string { return "the text cannot be decoded" }

// window is the part of a stream that is in memory. It holds only valid UTF-8, and grows to hold a whole row.
type window struct {
	source io.Reader
	data   []byte
	// pos is where the unread part of data starts.
	pos int
	// last says that data ends where the stream does.
	last bool

	// held counts the bytes in the buffer just after data, which wait for what follows them.
	held int
	// linesBefore counts the line ends before data.
	linesBefore int
}

func newWindow(source io.Reader) *window {
	return &window{source: source, data: make([]byte, 0, windowBytes)}
}

// windowOver is a window on text that is all in memory.
func windowOver(text []byte) *window { return &window{data: text, last: true} }

// advance drops what has been read, and reads more. Positions in data do not outlast it.
func (w *window) advance() error {
	unread := w.data[w.pos : len(w.data)+w.held]
	if len(unread) > MaxRowBytes {
		return errLongRow
	}
	w.linesBefore += countLineEnds(w.data[:w.pos])
	buffer := w.data[:cap(w.data)]
	if len(unread) > len(buffer)/2 {
		buffer = make([]byte, min(4*len(buffer), MaxRowBytes+windowBytes))
	}
	checked := len(w.data) - w.pos
	filled := copy(buffer, unread)
	for filled < len(buffer) && !w.last {
		n, err := w.source.Read(buffer[filled:])
		if filled, w.last = filled+n, errors.Is(err, io.EOF); err != nil && !w.last {
			return err
		}
	}
	end := filled
	if !w.last {
		end = safeEnd(buffer)
	}
	w.data, w.pos, w.held = buffer[:end], 0, filled-end
	if !utf8.Valid(w.data[checked:]) {
		return &encodingError{w.lineAt(firstInvalid(w.data))}
	}
	return nil
}

// safeEnd is a place near the end of text that is inside neither a character nor a CRLF.
func safeEnd(text []byte) int {
	end := len(text) - 1
	for end > len(text)-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	if text[end] == '\n' && text[end-1] == '\r' {
		end--
	}
	return end
}

func firstInvalid(text []byte) int {
	for i := 0; ; {
		r, size := utf8.DecodeRune(text[i:])
		if r == utf8.RuneError && size <= 1 {
			return i
		}
		i += size
	}
}

// lineAt is the number of the line that a position in data is on.
func (w *window) lineAt(pos int) int { return w.linesBefore + countLineEnds(w.data[:pos]) + 1 }

func countLineEnds(text []byte) int {
	ends := bytes.Count(text, []byte{'\n'})
	for {
		i := bytes.IndexByte(text, '\r')
		if i < 0 {
			return ends
		}
		if text = text[i+1:]; len(text) == 0 || text[0] != '\n' {
			ends++
		}
	}
}
