package snapshot

// Span is the statistics of one column in one row group. They guide the work, and never decide the answer.
type Span struct {
	// Min and Max are spelled for a CAST from text.
	Min, Max string
	// MinRank and MaxRank order them as the engine does, among all the spans that were probed together.
	MinRank, MaxRank int64
	Rows             int64
}
