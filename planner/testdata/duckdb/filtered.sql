-- lakediff program, version 1, for DuckDB
--   left:    before.parquet
--   right:   after.parquet
--   options: --key id --columns amount --where "state <> 'draft'" --rename status=state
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
SELECT _unfiltered_id AS id, _unfiltered_amount AS amount
FROM (
  SELECT status AS state, id AS _unfiltered_id, amount AS _unfiltered_amount
  FROM read_parquet('before.parquet', hive_partitioning = false, can_have_nan = true)
)
WHERE (
  state <> 'draft'
);
CREATE OR REPLACE TEMPORARY VIEW right_rows AS
SELECT * FROM read_parquet('after.parquet', hive_partitioning = false, can_have_nan = true)
WHERE (
  state <> 'draft'
);

-- One changed cell. A value's class tells text from numbers and other words that look like it.
CREATE OR REPLACE TEMPORARY MACRO lakediff_cell(_column, _path, _kind, _old_class, _old, _new_class, _new) AS
  {column_name: _column, path: _path, kind: _kind,
   old_class: _old_class, old_value: CAST(_old AS VARCHAR), new_class: _new_class, new_value: CAST(_new AS VARCHAR)};

-- What is wrong with a column, if anything. One that was just "there" may have any type.
CREATE OR REPLACE TEMPORARY MACRO lakediff_column_problem(_place, _column, _is, _was) AS
  CASE WHEN _is IS NULL OR _was IS NULL OR _was NOT IN (_is, 'there') THEN
    printf('in %s, column %s is %s, but was %s when this script was printed; print it again',
           _place, _column, coalesce(_is, 'absent'), coalesce(_was, 'absent')) END;

-- A file's statistics can be wrong. The filter skips row groups by them only if it then finds as many rows as without.
SET disabled_optimizers =
  'statistics_propagation,join_filter_pushdown,late_materialization,filter_pushdown,top_n_window_elimination';
SET VARIABLE lakediff_filtered = (SELECT count(*) FROM left_rows) + (SELECT count(*) FROM right_rows);
SET disabled_optimizers = 'statistics_propagation,join_filter_pushdown,late_materialization';
SET VARIABLE lakediff_lost = getvariable('lakediff_filtered')
  - ((SELECT count(*) FROM left_rows) + (SELECT count(*) FROM right_rows));
SET disabled_optimizers = 'statistics_propagation,join_filter_pushdown,late_materialization'
  || if(getvariable('lakediff_lost') = 0, '', ',filter_pushdown,top_n_window_elimination');

-- With a problem there is no summary, even in a shell that goes on after an error.
CREATE OR REPLACE TEMPORARY TABLE lakediff_problems (message VARCHAR);

-- The script is right only for the columns that it was printed for, and with DuckDB's own functions.
INSERT INTO lakediff_problems
SELECT lakediff_column_problem('left_rows', column_name, column_type, was) AS message
FROM (DESCRIBE left_rows)
FULL JOIN (VALUES ('id', 'BIGINT'), ('amount', 'DECIMAL(10,2)')) AS printed(column_name, was) USING (column_name)
WHERE message IS NOT NULL AND column_name NOT IN ('status', 'placed');
INSERT INTO lakediff_problems
SELECT lakediff_column_problem('right_rows', column_name, column_type, was) AS message
FROM (DESCRIBE right_rows)
FULL JOIN (VALUES ('id', 'BIGINT'), ('amount', 'DECIMAL(10,2)')) AS printed(column_name, was) USING (column_name)
WHERE message IS NOT NULL AND column_name NOT IN ('state', 'placed');
INSERT INTO lakediff_problems
SELECT 'the macro ' || function_name || ' hides DuckDB''s own of that name; drop it' FROM (
  SELECT function_name FROM system.main.duckdb_functions()
  QUALIFY NOT internal AND system.main.in_search_path(database_name, schema_name)
    AND system.main.bool_or(internal) OVER (PARTITION BY system.main.lower(function_name)));
-- The views do not show the files' own columns. If you point them at other files, name those here too.
INSERT INTO lakediff_problems
SELECT lakediff_column_problem('before.parquet', column_name, column_type, was) AS message
FROM (DESCRIBE FROM read_parquet('before.parquet', hive_partitioning = false))
FULL JOIN (VALUES ('id', 'BIGINT'), ('status', 'VARCHAR'), ('amount', 'DECIMAL(10,2)'),
  ('placed', 'DATE')) AS printed(column_name, was) USING (column_name)
WHERE message IS NOT NULL;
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
         l.id AS old_id, l.amount AS old_amount,
         r.id AS new_id, r.amount AS new_amount,
         -- To leave a column out of the comparison, write false in place of its test.
         l.amount IS DISTINCT FROM r.amount AS differs_amount
  FROM (SELECT *, true AS _found FROM left_rows) AS l
  FULL JOIN (SELECT *, true AS _found FROM right_rows) AS r
    ON l.id IS NOT DISTINCT FROM r.id)
WHERE change <> 'changed' OR differs_amount;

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
    CASE WHEN differs_amount
      THEN [lakediff_cell('amount', 'amount', 'changed', 'word', CAST(old_amount AS VARCHAR), 'word',
          CAST(new_amount AS VARCHAR))] END
  ]) AS cells
  FROM lakediff_differing_rows WHERE change = 'changed');

-- The results.
CREATE OR REPLACE TEMPORARY VIEW diff_schema AS
SELECT column_path, kind, nullif(old_type, '') AS old_type, nullif(new_type, '') AS new_type
FROM (VALUES ('', '', '', '')) AS t(column_path, kind, old_type, new_type) WHERE false;

CREATE OR REPLACE TEMPORARY VIEW diff_removed AS
SELECT old_id AS id, old_amount AS amount
FROM lakediff_differing_rows WHERE change = 'removed';

CREATE OR REPLACE TEMPORARY VIEW diff_added AS
SELECT new_id AS id, new_amount AS amount
FROM lakediff_differing_rows WHERE change = 'added';

CREATE OR REPLACE TEMPORARY VIEW diff_changed AS
SELECT struct_pack(id := new_id) AS key,
       struct_pack(id := old_id, amount := old_amount) AS old_row,
       struct_pack(id := new_id, amount := new_amount) AS new_row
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
