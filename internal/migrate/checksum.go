package migrate

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

const byteOrderMark = "\uFEFF"

var toLineFeeds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// checksum is what the history records. It covers the exact bytes, because that is what lakemigrate verifies.
func (f File) checksum() string { return digest(string(f.content)) }

// plainText is the file without what a checkout or an editor may change: its BOM and its kind of line end.
func (f File) plainText() string {
	return toLineFeeds.Replace(strings.TrimPrefix(string(f.content), byteOrderMark))
}

// respells reports whether checksum is that of this text with any one kind of line end, with or without a BOM.
// A file that mixes line ends does not respell its own checksum, so its plain checksum is stored as an alias.
func (f File) respells(checksum string) bool {
	plain := f.plainText()
	for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
		text := strings.ReplaceAll(plain, "\n", lineEnd)
		if digest(text) == checksum || digest(byteOrderMark+text) == checksum {
			return true
		}
	}
	return false
}

// digestStatements identifies the statements that a resumed migration skips.
func digestStatements(statements []statement) string {
	var all strings.Builder
	for _, s := range statements {
		all.WriteString(digest(toLineFeeds.Replace(s.text)))
	}
	return digest(all.String())
}
