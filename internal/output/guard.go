package output

import (
	"fmt"
	"os"
	"path/filepath"
)

// maxLinks ends a cycle of links.
const maxLinks = 40

// Resolve returns the absolute path that writing to path would reach. It need not exist yet.
func Resolve(path string) string {
	for range maxLinks {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			path = resolved
			break
		}
		folder, name := filepath.Split(path)
		if name == "" && len(folder) > 1 {
			path = folder[:len(folder)-1]
			continue
		}
		if resolved, err := filepath.EvalSymlinks(folder + "."); err == nil {
			path = filepath.Join(resolved, name)
		}
		link, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(link) {
			link = filepath.Dir(path) + string(filepath.Separator) + link
		}
		path = link
	}
	if filepath.IsAbs(path) {
		return path
	}
	// The working folder can itself have been entered through a link.
	here, _ := os.Getwd()
	if resolved, err := filepath.EvalSymlinks(here); err == nil {
		here = resolved
	}
	return filepath.Join(here, path)
}

// Guard refuses a target that is one of the inputs or lies within one, under any name.
// Inputs that are not local files or folders are passed over.
func Guard(target string, inputs ...string) error {
	var lineage []os.FileInfo // The target, if it exists, and the folders above it.
	for path := Resolve(target); ; path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil {
			lineage = append(lineage, info)
		}
		if path == filepath.Dir(path) {
			break
		}
	}
	for _, input := range inputs {
		info, err := os.Stat(input)
		if err != nil {
			continue
		}
		for _, above := range lineage {
			switch {
			case !os.SameFile(info, above):
			case info.IsDir():
				return fmt.Errorf("cannot write %s: it is within the input %s; choose a place outside it", target, input)
			default:
				return fmt.Errorf("cannot write %s: it is the input %s; choose another name", target, input)
			}
		}
	}
	return nil
}
