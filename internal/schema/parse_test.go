package schema

import "testing"

func TestParseReadsWhatStringWrites(t *testing.T) {
	for text, kind := range map[string]Kind{
		"UBIGINT":                  Integer,
		"DECIMAL(38,10)":           Decimal,
		"TIMESTAMP WITH TIME ZONE": Timestamp,
		"INTEGER[][]":              List,
		"ENUM('a, b', 'c)')":       Other,
		"VARIANT":                  Unreadable,
		`MAP(VARCHAR, STRUCT("a, ""b"" (" DECIMAL(4,1)[], c MAP(DATE, JSON)))`: Map,
	} {
		if got := Parse(text); got.Kind != kind || got.String() != text {
			t.Errorf("Parse(%q) = %s of kind %s, want kind %s", text, got, got.Kind, kind)
		}
	}
}

func TestCommonLosesNothing(t *testing.T) {
	for _, c := range [][3]string{
		{"INTEGER", "BIGINT", "BIGINT"},
		{"UINTEGER", "INTEGER", "BIGINT"},
		{"UBIGINT", "TINYINT", "HUGEINT"},
		{"UHUGEINT", "TINYINT", ""},
		{"BIGINT", "DECIMAL(4,2)", "DECIMAL(21,2)"},
		{"DECIMAL(38,0)", "DECIMAL(38,10)", ""},
		{"DECIMAL(15,2)", "DOUBLE", "DOUBLE"},
		{"DECIMAL(16,2)", "DOUBLE", ""},
		{"BIGINT", "DOUBLE", ""},
		{"INTEGER", "FLOAT", ""},
		{"FLOAT", "DOUBLE", "DOUBLE"},
	} {
		got := ""
		if common, ok := Common(Parse(c[0]), Parse(c[1])); ok {
			got = common.String()
		}
		if got != c[2] {
			t.Errorf("Common(%s, %s) = %q, want %q", c[0], c[1], got, c[2])
		}
	}
}
