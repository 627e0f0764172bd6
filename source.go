package lakediff

import (
	"maps"
	"strings"

	"github.com/lakediff/lakediff/adapters/storage"
	"github.com/lakediff/lakediff/internal/snapshot"
)

// Source names a dataset. Nothing is opened until it is compared.
type Source struct {
	// format is empty where the location is to show what it is.
	format   snapshot.Format
	location string
	// ref is what follows the @. An operand's own is still in the location, since only the disk can tell it from a name.
	ref       string
	isOperand bool
	// catalog holds the properties of an Iceberg table's catalog.
	catalog map[string]string
	// pinned is set for a source that has been resolved already.
	pinned *snapshot.Snapshot
	// s3 is a pointer so that no verb of fmt prints the keys.
	s3   *storage.S3
	text TextOptions
}

// operandPrefixes are the formats that an operand can name before a colon.
var operandPrefixes = []snapshot.Format{
	snapshot.Parquet, snapshot.Delta, snapshot.Iceberg, snapshot.CSV, snapshot.JSON,
	snapshot.Query, snapshot.Database, snapshot.Spark,
}

// Operand is a source as the command line spells it, such as "orders.parquet", "s3://lake/orders/",
// "delta:orders@12" or "iceberg:prod/sales.orders@main".
func Operand(text string) Source {
	for _, format := range operandPrefixes {
		if location, ok := strings.CutPrefix(text, string(format)+":"); ok {
			return Source{format: format, location: location, isOperand: true}
		}
	}
	return Source{location: text, isOperand: true}
}

// Parquet is a Parquet file, a pattern, or a folder of files. A folder that is a table is read as that table.
func Parquet(location string) Source { return Source{format: snapshot.Parquet, location: location} }

// Delta is the current version of the Delta table at a path or URI.
func Delta(location string) Source { return Source{format: snapshot.Delta, location: location} }

// Iceberg is the current snapshot of a table: "CATALOG/NAMESPACE.TABLE", a folder or a metadata file.
func Iceberg(name string) Source { return Source{format: snapshot.Iceberg, location: name} }

// WithCatalog gives the properties of the catalog that an Iceberg table is named in, such as "uri" and "token".
// They have PyIceberg's names, and override those in .pyiceberg.yaml and the environment.
func (s Source) WithCatalog(properties map[string]string) Source {
	s.catalog = maps.Clone(properties)
	return s
}

// At is the table at a Delta version, at an Iceberg snapshot id, branch or tag, or at an ISO 8601 time.
// The ref may end in ^ or ~N to go back through the parents.
func (s Source) At(ref string) Source {
	s = s.withRefSplit()
	s.ref = ref
	return s
}

// Parent is the version before this one. Comparing the two shows what one commit did.
func (s Source) Parent() Source {
	s.ref += "^"
	return s
}

// String spells the source as an operand.
func (s Source) String() string {
	s = s.withRefSplit()
	text := s.location
	if s.format != "" {
		text = string(s.format) + ":" + text
	}
	if s.ref != "" {
		text += "@" + s.ref
	}
	return text
}
