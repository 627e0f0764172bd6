package lakediff

import (
	"os"
	"strings"

	"github.com/lakediff/lakediff/adapters/storage"
	"github.com/lakediff/lakediff/internal/snapshot"
)

// withRefSplit moves the REF at the end of an operand out of its location.
func (s Source) withRefSplit() Source {
	if s.isOperand {
		location, ref := splitRef(s.format, s.location, func(path string) bool {
			_, err := os.Stat(storage.Normalize(path))
			return err == nil
		})
		s.location, s.ref, s.isOperand = location, ref+s.ref, false
	}
	return s
}

// splitRef cuts at the last @, unless that is part of a name: of a file that exists, of a URI's host, or of a folder.
func splitRef(format snapshot.Format, text string, exists func(path string) bool) (location, ref string) {
	at := strings.LastIndexByte(text, '@')
	if at < 0 || at == len(text)-1 || exists(text) {
		return text, ""
	}
	location, ref = text[:at], text[at+1:]
	_, path, isURI := strings.Cut(location, "://")
	var isRef bool
	switch {
	case isURI:
		isRef = strings.Contains(path, "/") && !strings.Contains(ref, "/") && (format != "" || !strings.HasSuffix(ref, ".parquet"))
	case format == snapshot.Delta:
		isRef = !strings.Contains(ref, "/")
	case format == snapshot.Iceberg || format == snapshot.Spark:
		isRef = true // A branch's name can hold a slash.
	default:
		isRef = exists(location)
	}
	if !isRef || format != "" && format != snapshot.Delta && format != snapshot.Iceberg && format != snapshot.Spark {
		return text, ""
	}
	return location, ref
}
