package sql

import (
	"regexp"
	"strings"
	"testing"
)

var (
	// call finds the calls of a template whose name is written out.
	call       = regexp.MustCompile(`\b(?:template|include) "([^"]+)"`)
	definition = regexp.MustCompile(`MACRO (lakediff_\w+)\(`)
	helperCall = regexp.MustCompile(`\b(lakediff_\w+)\(`)
)

// onlyInDuckDB is what the shared templates call for CSV files, nanoseconds, times with an offset, JSON and samples of cells,
// none of which Spark has.
var onlyInDuckDB = map[string]bool{
	"differs_in_all_readings": true, "lakediff_from_hex_bytes": true, "lakediff_nanos_text": true, "lakediff_json_text": true,
	"counted_cells": true, "leading_cells": true, "drawn_cells": true, "drawn_paths": true, "lakediff_zoned_time_text": true,
}

// A missing template would otherwise show only when some comparison needs it.
func TestEachDialectDefinesWhatIsCalled(t *testing.T) {
	for dialect, templates := range map[string]Templates{"DuckDB": DuckDB, "Spark": Spark} {
		set, err := templates.load()
		if err != nil {
			t.Fatal(err)
		}
		defined := map[string]bool{}
		for _, template := range set.Templates() {
			name, _, _ := strings.Cut(template.Name(), "(")
			defined[strings.TrimPrefix(strings.TrimPrefix(name, "macro "), "inline ")] = true
		}
		// The names of these are put together from a node's shape or method.
		wanted := map[string]string{"number": "", "instant": "", "boolean": "", "uuid": ""}
		for _, shape := range []string{"scalar", "struct", "list", "map", "json"} {
			wanted[shape+"_differs"], wanted[shape+"_form"], wanted[shape+"_cells"] = "differs", "form", "cells"
		}
		for _, template := range set.Templates() {
			if template.Tree == nil {
				continue
			}
			text := template.Root.String()
			for _, found := range definition.FindAllStringSubmatch(text, -1) {
				defined[found[1]] = true
			}
			for _, found := range append(call.FindAllStringSubmatch(text, -1), helperCall.FindAllStringSubmatch(text, -1)...) {
				wanted[found[1]] = template.Name()
			}
		}
		for name, caller := range wanted {
			if !defined[name] && (dialect == "DuckDB" || !onlyInDuckDB[name]) {
				t.Errorf("%s does not define %q, which %q calls", dialect, name, caller)
			}
		}
	}
}
