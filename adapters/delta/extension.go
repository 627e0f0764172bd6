package delta

// extensionFault says why DuckDB's delta extension must not read a version, or is empty when it may.
func extensionFault(layout *layout) string {
	if layout.mapping != unmapped && len(layout.partitions) > 0 {
		return "the delta extension reads partition columns as NULL under column mapping"
	}
	return ""
}
