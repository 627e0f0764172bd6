-- lakediff program, version 1, for DuckDB
--   left:    before.parquet
--   right:   after.parquet
--   options: --key id --tolerance price=0.01 --tolerance 0.5% --tolerance seen=2s --ignore-case --trim --empty-as-null --mask email
--
-- It leaves diff_summary, diff_schema, diff_columns, diff_added, diff_removed, diff_changed and diff_cells.
-- To compare other data with the same columns and types, change only left_rows and right_rows.

-- DuckDB's defaults, whatever this session had set. Other values would change what the statements below mean.
SET SESSION default_collation = ''; SET SESSION default_order = 'ASC'; SET SESSION default_null_order = 'NULLS_LAST';
SET SESSION integer_division = false; SET SESSION ieee_floating_point_ops = true; SET SESSION old_implicit_casting = false;
SET SESSION preserve_insertion_order = true; SET SESSION preserve_identifier_case = true; SET SESSION file_search_path = '';
SET SESSION scalar_subquery_error_on_multiple_rows = true; SET SESSION disable_timestamptz_casts = false;
SET SESSION binary_as_string = false; SET SESSION enable_geoparquet_conversion = true; SET SESSION ignore_unknown_crs = false;
SET SESSION validate_external_file_cache = 'VALIDATE_ALL';

-- A time that names no zone is UTC, whatever this machine's zone.
SET SESSION TimeZone = 'UTC'; SET SESSION Calendar = 'gregorian';

-- The two sides.
CREATE OR REPLACE TEMPORARY VIEW left_rows AS
SELECT * FROM read_parquet('before.parquet', hive_partitioning = false, can_have_nan = true);
CREATE OR REPLACE TEMPORARY VIEW right_rows AS
SELECT * FROM read_parquet('after.parquet', hive_partitioning = false, can_have_nan = true);

-- One changed cell. A value's class tells text from numbers and other words that look like it.
CREATE OR REPLACE TEMPORARY MACRO lakediff_cell(_column, _path, _kind, _old_class, _old, _new_class, _new) AS
  {column_name: _column, path: _path, kind: _kind,
   old_class: _old_class, old_value: CAST(_old AS VARCHAR), new_class: _new_class, new_value: CAST(_new AS VARCHAR)};

-- What is wrong with a column, if anything. One that was just "there" may have any type.
CREATE OR REPLACE TEMPORARY MACRO lakediff_column_problem(_place, _column, _is, _was) AS
  CASE WHEN _is IS NULL OR _was IS NULL OR _was NOT IN (_is, 'there') THEN
    printf('in %s, column %s is %s, but was %s when this script was printed; print it again',
           _place, _column, coalesce(_is, 'absent'), coalesce(_was, 'absent')) END;

-- A float in its shortest spelling.
CREATE OR REPLACE TEMPORARY MACRO lakediff_float_text(_x) AS
  CASE WHEN isfinite(_x) THEN CAST(_x AS VARCHAR)
       WHEN isnan(_x) THEN 'NaN' WHEN _x > 0 THEN 'Infinity' WHEN _x < 0 THEN '-Infinity' END;

-- A date or timestamp in nanoseconds, given its count of some unit. The infinities lie beyond all others.
CREATE OR REPLACE TEMPORARY MACRO lakediff_since_1970(_time, _count, _nanos_each) AS
  CASE WHEN isfinite(_time) THEN CAST(_count AS HUGEINT) * _nanos_each
       WHEN CAST(_time AS VARCHAR) = 'infinity' THEN CAST('1e30' AS HUGEINT)
       WHEN _time IS NOT NULL THEN CAST('-1e30' AS HUGEINT) END;

-- Text without the spaces, tabs, line ends and no-break spaces around it.
CREATE OR REPLACE TEMPORARY MACRO lakediff_trimmed(_text) AS trim(_text, ' ' || chr(9) || chr(10) || chr(13) || chr(160));

-- A timestamp in ISO 8601.
CREATE OR REPLACE TEMPORARY MACRO lakediff_timestamp_text(_x) AS replace(replace(CAST(_x AS VARCHAR), ' ', 'T'), 'T(BC)',
  ' (BC)');

-- An instant in ISO 8601, in UTC.
CREATE OR REPLACE TEMPORARY MACRO lakediff_utc_text(_x) AS
  CASE WHEN isfinite(_x) THEN lakediff_timestamp_text(make_timestamp(epoch_us(_x))) || 'Z' ELSE CAST(_x AS VARCHAR) END;

-- A file's statistics can be wrong, so DuckDB must not reason from them.
SET disabled_optimizers = 'statistics_propagation,join_filter_pushdown,late_materialization';

-- With a problem there is no summary, even in a shell that goes on after an error.
CREATE OR REPLACE TEMPORARY TABLE lakediff_problems (message VARCHAR);

-- The script is right only for the columns that it was printed for, and with DuckDB's own functions.
INSERT INTO lakediff_problems
SELECT lakediff_column_problem('left_rows', column_name, column_type, was) AS message
FROM (DESCRIBE left_rows)
FULL JOIN (VALUES ('id', 'BIGINT'), ('name', 'VARCHAR'), ('price', 'DECIMAL(10,2)'), ('weight', 'DOUBLE'),
  ('seen', 'TIMESTAMP WITH TIME ZONE'), ('email', 'VARCHAR')) AS printed(column_name, was) USING (column_name)
WHERE message IS NOT NULL;
INSERT INTO lakediff_problems
SELECT lakediff_column_problem('right_rows', column_name, column_type, was) AS message
FROM (DESCRIBE right_rows)
FULL JOIN (VALUES ('id', 'BIGINT'), ('name', 'VARCHAR'), ('price', 'DECIMAL(10,2)'), ('weight', 'DOUBLE'),
  ('seen', 'TIMESTAMP WITH TIME ZONE'), ('email', 'VARCHAR')) AS printed(column_name, was) USING (column_name)
WHERE message IS NOT NULL;
INSERT INTO lakediff_problems
SELECT 'the macro ' || function_name || ' hides DuckDB''s own of that name; drop it' FROM (
  SELECT function_name FROM system.main.duckdb_functions()
  QUALIFY NOT internal AND system.main.in_search_path(database_name, schema_name)
    AND system.main.bool_or(internal) OVER (PARTITION BY system.main.lower(function_name)));
SET VARIABLE lakediff_checked = (SELECT error(message) FROM lakediff_problems LIMIT 1);

-- A key must name one row.
INSERT INTO lakediff_problems
SELECT concat('the left side repeats the key ', 'id=', coalesce(CAST(key0 AS VARCHAR), 'NULL'), ' in ', copies, ' rows')
FROM (SELECT t.id AS key0, count(*) AS copies FROM left_rows AS t
      GROUP BY t.id HAVING count(*) > 1 ORDER BY 1 LIMIT 1);
INSERT INTO lakediff_problems
SELECT concat('the right side repeats the key ', 'id=', coalesce(CAST(key0 AS VARCHAR), 'NULL'), ' in ', copies, ' rows')
FROM (SELECT t.id AS key0, count(*) AS copies FROM right_rows AS t
      GROUP BY t.id HAVING count(*) > 1 ORDER BY 1 LIMIT 1);
SET VARIABLE lakediff_checked = (SELECT error(message) FROM lakediff_problems LIMIT 1);

-- One join keeps only the rows that differ. All that follows comes from this table.
CREATE OR REPLACE TEMPORARY TABLE lakediff_differing_rows AS
SELECT * FROM (
  SELECT CASE WHEN l._found IS NULL THEN 'added' WHEN r._found IS NULL THEN 'removed' ELSE 'changed' END AS change,
         l.id AS old_id, l.name AS old_name, l.price AS old_price, l.weight AS old_weight,
         l.seen AS old_seen, l.email AS old_email,
         r.id AS new_id, r.name AS new_name, r.price AS new_price, r.weight AS new_weight,
         r.seen AS new_seen, r.email AS new_email,
         -- To leave a column out of the comparison, write false in place of its test.
         CASE WHEN l.name = r.name THEN false
              WHEN nullif(lower(upper(lakediff_trimmed(l.name))), '')
                IS NOT DISTINCT FROM nullif(lower(upper(lakediff_trimmed(r.name))), '') THEN false
              ELSE true END AS differs_name,
         CASE WHEN l.price IS NOT DISTINCT FROM r.price THEN false
              WHEN TRY(abs(CAST(l.price AS DECIMAL(38, 2)) - CAST(r.price AS DECIMAL(38, 2))) <= CAST('0.01' AS DECIMAL(38, 2)))
                THEN false
              ELSE true END AS differs_price,
         CASE WHEN l.weight IS NOT DISTINCT FROM r.weight THEN false
              WHEN isfinite(CAST(l.weight AS DOUBLE) - CAST(r.weight AS DOUBLE))
                AND abs(CAST(l.weight AS DOUBLE) - CAST(r.weight AS DOUBLE)) <= 5e-03 * greatest(abs(CAST(l.weight AS DOUBLE)),
                abs(CAST(r.weight AS DOUBLE))) THEN false
              ELSE true END AS differs_weight,
         CASE WHEN l.seen IS NOT DISTINCT FROM r.seen THEN false
              WHEN abs(lakediff_since_1970(l.seen, epoch_us(l.seen), 1000) - lakediff_since_1970(r.seen, epoch_us(r.seen), 1000))
                <= 2000000000 THEN false
              ELSE true END AS differs_seen,
         CASE WHEN l.email = r.email THEN false
              WHEN nullif(lower(upper(lakediff_trimmed(l.email))), '')
                IS NOT DISTINCT FROM nullif(lower(upper(lakediff_trimmed(r.email))), '') THEN false
              ELSE true END AS differs_email
  FROM (SELECT *, true AS _found FROM left_rows) AS l
  FULL JOIN (SELECT *, true AS _found FROM right_rows) AS r
    ON l.id IS NOT DISTINCT FROM r.id)
WHERE change <> 'changed' OR differs_name OR differs_price OR differs_weight OR differs_seen OR differs_email;

-- The size of each side, and how many rows differ.
CREATE OR REPLACE TEMPORARY TABLE lakediff_row_counts AS
SELECT (SELECT count(*) FROM left_rows) AS left_rows, (SELECT count(*) FROM right_rows) AS right_rows,
       count(*) FILTER (change = 'added') AS added, count(*) FILTER (change = 'removed') AS removed,
       count(*) FILTER (change = 'changed') AS changed
FROM lakediff_differing_rows;

-- The changed cells of each changed row, down to the list position or struct field.
CREATE OR REPLACE TEMPORARY TABLE lakediff_changed_cells AS
SELECT key, generate_subscripts(cells, 1) AS place, unnest(cells, max_depth := 2)
FROM (
  SELECT struct_pack(id := new_id) AS key, flatten([
    CASE WHEN differs_name
      THEN [lakediff_cell('name', 'name', 'changed', 'text', old_name, 'text', new_name)] END,
    CASE WHEN differs_price
      THEN [lakediff_cell('price', 'price', 'changed', 'word', CAST(old_price AS VARCHAR), 'word',
          CAST(new_price AS VARCHAR))] END,
    CASE WHEN differs_weight
      THEN [lakediff_cell('weight', 'weight', 'changed', 'number', lakediff_float_text(CAST(old_weight AS DOUBLE)), 'number',
          lakediff_float_text(CAST(new_weight AS DOUBLE)))] END,
    CASE WHEN differs_seen
      THEN [lakediff_cell('seen', 'seen', 'changed', 'word', lakediff_utc_text(old_seen), 'word',
          lakediff_utc_text(new_seen))] END,
    CASE WHEN differs_email
      THEN [lakediff_cell('email', 'email', 'changed', 'word', '***', 'word', '***')] END
  ]) AS cells
  FROM lakediff_differing_rows WHERE change = 'changed');

-- The results.
CREATE OR REPLACE TEMPORARY VIEW diff_schema AS
SELECT column_path, kind, nullif(old_type, '') AS old_type, nullif(new_type, '') AS new_type
FROM (VALUES ('', '', '', '')) AS t(column_path, kind, old_type, new_type) WHERE false;

CREATE OR REPLACE TEMPORARY VIEW diff_removed AS
SELECT old_id AS id, old_name AS name, old_price AS price, old_weight AS weight, old_seen AS seen,
       '***' AS email
FROM lakediff_differing_rows WHERE change = 'removed';

CREATE OR REPLACE TEMPORARY VIEW diff_added AS
SELECT new_id AS id, new_name AS name, new_price AS price, new_weight AS weight, new_seen AS seen,
       '***' AS email
FROM lakediff_differing_rows WHERE change = 'added';

CREATE OR REPLACE TEMPORARY VIEW diff_changed AS
SELECT struct_pack(id := new_id) AS key,
       struct_pack(id := old_id, name := old_name, price := old_price, weight := old_weight, seen := old_seen,
         email := '***') AS old_row,
       struct_pack(id := new_id, name := new_name, price := new_price, weight := new_weight, seen := new_seen,
         email := '***') AS new_row
FROM lakediff_differing_rows WHERE change = 'changed';

CREATE OR REPLACE TEMPORARY VIEW diff_cells AS
SELECT key, column_name, path, kind, old_value, new_value FROM lakediff_changed_cells;

CREATE OR REPLACE TEMPORARY VIEW diff_columns AS
SELECT column_name, count(*) AS changed_cells FROM diff_cells GROUP BY column_name ORDER BY 2 DESC, 1;

CREATE OR REPLACE TEMPORARY VIEW diff_summary AS
SELECT added, removed, changed, (SELECT count(*) FROM diff_cells) AS changed_cells,
       (SELECT count(*) FROM diff_schema) AS schema_changes, left_rows, right_rows
FROM lakediff_row_counts WHERE NOT EXISTS (SELECT * FROM lakediff_problems);

RESET disabled_optimizers;
SELECT * FROM diff_summary;
