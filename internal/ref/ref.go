// Package ref parses the REF of an operand: which version of a table is meant.
package ref

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"time"
)

// Ref names a version. With neither Name nor Time, it starts from the current one.
type Ref struct {
	// Name is a Delta version, or an Iceberg snapshot id, branch or tag.
	Name string
	// Time is set when Name also reads as an ISO 8601 time. A branch or tag of that name wins.
	Time *time.Time
	// Back counts the parents to follow from there.
	Back int
}

var ancestor = regexp.MustCompile(`(\^|~(\d*))$`)

var timeLayouts = func() []string {
	layouts := []string{time.DateOnly}
	for _, clock := range []string{"T15:04:05", " 15:04:05", "T15:04", " 15:04"} {
		for _, zone := range []string{"Z07:00", "Z0700", "Z07", ""} {
			layouts = append(layouts, time.DateOnly+clock+zone)
		}
	}
	return layouts
}()

// Parse reads a REF. A time that names no zone is UTC.
func Parse(text string) (Ref, error) {
	r := Ref{Name: text}
	for {
		suffix := ancestor.FindStringSubmatch(r.Name)
		if suffix == nil {
			break
		}
		steps := int64(1)
		if suffix[2] != "" {
			var err error
			if steps, err = strconv.ParseInt(suffix[2], 10, 32); err != nil {
				return Ref{}, fmt.Errorf("the ref %q goes back too far: %w", text, errors.Unwrap(err))
			}
		}
		r.Back += int(steps)
		r.Name = r.Name[:len(r.Name)-len(suffix[0])]
	}
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, r.Name); err == nil {
			r.Time = &t
			break
		}
	}
	return r, nil
}
