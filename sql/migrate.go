package sql

// MigrateDuckDB and MigrateSpark hold the statements that keep the history of migrations.
var (
	MigrateDuckDB = newTemplates(duckdbSyntax, "migrate/common", "migrate/duckdb")
	MigrateSpark  = newTemplates(sparkSyntax, "migrate/common", "migrate/spark")
)
