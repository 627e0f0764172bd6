package acceptance

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lakediff/lakediff"
)

const orderRows = `(
	SELECT range AS id, ['DE', 'FR', 'US', 'it''s', NULL][1 + id % 5] AS country, ['web', 'shop', 'partner'][1 + id % 3] AS "sales channel",
		DATE '2026-01-01' + (hash(id, 'day') % 200)::INTEGER AS day, (hash(id, 'w') % 9000 / 10)::DECIMAL(6, 1) AS weight,
		(20 + hash(id, 'v') % 100000 / 100)::DECIMAL(12, 2) AS v
	FROM range(6000))`

func changedOrders(t *testing.T, v string) (left, right lakediff.Source) {
	t.Helper()
	return writeSides(t, "FROM "+orderRows, "SELECT * REPLACE (("+v+")::DECIMAL(12, 2) AS v) FROM "+orderRows)
}

// TestSegments also runs each segment as a filter, which must keep all of the cause's changes.
func TestSegments(t *testing.T) {
	t.Parallel()
	for v, want := range map[string][]string{
		`CASE WHEN country = 'DE' THEN v * 1.19 WHEN "sales channel" = 'partner' THEN v + 2.5
			WHEN country = 'US' AND "sales channel" = 'web' THEN NULL WHEN id % 100 = 1 THEN v + id ELSE v END`: {
			`offset +2.5: "sales channel" = 'partner'`, "factor 1.19: country = 'DE'",
			`became_null : country = 'US' AND "sales channel" = 'web'`, "unexplained : ",
		},
		`CASE WHEN country = 'it''s' THEN 0 WHEN country IS NULL AND id % 3 = 0 THEN round(v) ELSE v END`: {
			"constant 0.00: country = 'it''s'", `rounding 1: country IS NULL AND "sales channel" = 'web'`,
		},
		`CASE WHEN id BETWEEN 1234 AND 4321 THEN v + 1 ELSE v END`:       {"offset +1: id BETWEEN 1234 AND 4321"},
		`CASE WHEN day < '2026-03-01' AND id % 5 = 1 THEN -v ELSE v END`: {"factor -1: country = 'FR' AND day BETWEEN '2026-01-01' AND '2026-02-28'"},
	} {
		t.Run(want[0], func(t *testing.T) {
			t.Parallel()
			left, right := changedOrders(t, v)
			var got []string
			for _, f := range diffOrFail(t, left, right, byID).Findings {
				if f.Segment == "" && f.Kind != lakediff.FindingUnexplained {
					continue
				}
				got = append(got, fmt.Sprint(f.Kind, " ", f.Detail, ": ", f.Segment))
				within := diffOrFail(t, left, right, lakediff.Options{Key: byID.Key, Where: f.Segment, SkipFindings: true}).Summary
				if within.Changed < f.Count {
					t.Errorf("%s has %d changed rows, but the cause has %d", f.Segment, within.Changed, f.Count)
				}
			}
			if !slices.Equal(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestRandomChangesHaveNoSegment(t *testing.T) {
	t.Parallel()
	columns := ""
	for i := range 30 {
		columns += fmt.Sprintf(", v + if(hash(id, %d, 'noise') %% %d = 0, $, 0) AS v%[1]d", i, 2+i*i/2)
	}
	side := func(shift string) string {
		return "SELECT * EXCLUDE (v)" + strings.ReplaceAll(columns, "$", shift) + " FROM " + orderRows
	}
	left, right := writeSides(t, side("0"), side("1"))
	found := causes(diffOrFail(t, left, right, byID).Findings)
	for _, f := range found {
		if f.Kind != lakediff.FindingOffset || f.Segment != "" || f.Flag != "" {
			t.Errorf("got %+v, want an offset with neither a segment nor a flag", f)
		}
	}
	if len(found) != 30 {
		t.Errorf("%d of 30 offsets were found", len(found))
	}
}

func TestAMaskedColumnIsInNoSegment(t *testing.T) {
	t.Parallel()
	left, right := changedOrders(t, "if(country = 'DE', v + 1, v)")
	found := causes(diffOrFail(t, left, right, lakediff.Options{Key: byID.Key, Mask: []string{"country"}}).Findings)
	if len(found) != 1 || found[0].Segment != "" || found[0].Flag != "" {
		t.Errorf("got %+v, want only the offset", found)
	}
}

// On a large side the first rows decide which columns are read, and must not hide a place where the changes do gather.
func TestPlacesOnALargeSide(t *testing.T) {
	t.Parallel()
	const rows = `(
		SELECT range AS id, id // 30000 AS batch, hash(id, 'gift') % 2 = 0 AS gift, hash(id, 'shop') % 8 AS shop,
			(hash(id, 'v') % 1000)::INTEGER AS v
		FROM range(260000))`
	left, right := writeSides(t, "SELECT *, v AS a, v AS b, v AS c, v AS d FROM "+rows, `
		SELECT *, v + (id % 100 = 1)::INTEGER AS a, v + (id % 100 = 1 AND shop = 3)::INTEGER AS b,
			v + (id % 100 = 1 AND batch = 0)::INTEGER AS c, v + (id % 100 = 1 AND id > 140000)::INTEGER AS d FROM `+rows)
	var got []string
	for _, f := range causes(diffOrFail(t, left, right, byID).Findings) {
		if f.Kind == lakediff.FindingConcentration {
			f.Segment = f.Detail
		}
		got = append(got, fmt.Sprint(f.Path, " ", f.Kind, ": ", f.Segment))
	}
	slices.Sort(got)
	want := []string{
		"a offset: ", "b concentration: shop = 3", "b offset: shop = 3", "c concentration: batch = 0", "c offset: batch = 0",
		"d offset: id BETWEEN 140001 AND 259901",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAShiftInSecondsIsPrintedToTheMicrosecond(t *testing.T) {
	t.Parallel()
	left, right := writeSides(t, planted("t, t AS u"), planted("t - to_microseconds(69922008) AS t, t + INTERVAL 70 SECONDS AS u"))
	var got []string
	for _, f := range causes(diffOrFail(t, left, right, byID).Findings) {
		got = append(got, f.Detail)
	}
	if want := []string{"-69.922008s", "+70s"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
