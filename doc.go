// Package lakediff compares two datasets down to the cell: Parquet files, Delta versions, Iceberg snapshots, CSV,
// JSON and queries, nested values included. It also applies ordered SQL migrations.
//
// [Diff] compares two sources in one call. The [Result] has the counts, and iterators over the rows and cells,
// which are fetched a page at a time. [Explain] gives the same work as a SQL script, and [Plan] separates pinning the
// sources from running it. Package render turns a result into a report.
//
// Each comparison has an engine of its own, so any number can run at once.
//
// This package and render are the supported API. The module's other packages can change in any release.
package lakediff
