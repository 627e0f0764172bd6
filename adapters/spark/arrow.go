package spark

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/lakediff/lakediff/internal/engine"
)

func decode(batch []byte) ([]engine.Row, error) {
	if len(batch) == 0 {
		return nil, nil
	}
	reader, err := ipc.NewReader(bytes.NewReader(batch))
	if err != nil {
		return nil, fmt.Errorf("reading a result from Spark: %w", err)
	}
	defer reader.Release()
	var rows []engine.Row
	for reader.Next() {
		record := reader.RecordBatch()
		for i := range int(record.NumRows()) {
			row := make(engine.Row, record.NumCols())
			for j, column := range record.Columns() {
				row[j] = value(column, i)
			}
			rows = append(rows, row)
		}
	}
	if err := reader.Err(); err != nil {
		return nil, fmt.Errorf("reading a result from Spark: %w", err)
	}
	return rows, nil
}

// value gives the types of engine.Row. Commands cannot cast their results, so any other type is given as text.
func value(column arrow.Array, i int) any {
	if column.DataType().ID() == arrow.NULL || column.IsNull(i) {
		return nil
	}
	switch values := column.(type) {
	case *array.Boolean:
		return values.Value(i)
	case *array.Int8:
		return int64(values.Value(i))
	case *array.Int16:
		return int64(values.Value(i))
	case *array.Int32:
		return int64(values.Value(i))
	case *array.Int64:
		return values.Value(i)
	case *array.Float32:
		return float64(values.Value(i))
	case *array.Float64:
		return values.Value(i)
	case array.BinaryLike:
		if blob, ok := values.(interface{ Value(int) []byte }); ok {
			return bytes.Clone(blob.Value(i))
		}
	case *array.Decimal128:
		return values.Value(i).ToString(values.DataType().(*arrow.Decimal128Type).Scale)
	case *array.Timestamp:
		return values.Value(i).ToTime(values.DataType().(*arrow.TimestampType).Unit).Format("2006-01-02T15:04:05.999999Z")
	}
	return strings.Clone(column.ValueStr(i))
}
