-- lakediff program, version 1, for DuckDB
--   left:    delta:orders@1 at version 1
--   right:   delta:orders@2 at version 2
--   options: --key id
--
-- It leaves diff_summary, diff_schema, diff_columns, diff_added, diff_removed, diff_changed and diff_cells.
-- The sides share files, whose rows cannot differ: left_rows and right_rows leave those rows out, and the totals
-- count them in. For a script that reads everything and can be pointed at other data, add --full-scan.

-- DuckDB's defaults, whatever this session had set. Other values would change what the statements below mean.
SET SESSION default_collation = ''; SET SESSION default_order = 'ASC'; SET SESSION default_null_order = 'NULLS_LAST';
SET SESSION integer_division = false; SET SESSION ieee_floating_point_ops = true; SET SESSION old_implicit_casting = false;
SET SESSION preserve_insertion_order = true; SET SESSION preserve_identifier_case = true; SET SESSION file_search_path = '';
SET SESSION scalar_subquery_error_on_multiple_rows = true; SET SESSION disable_timestamptz_casts = false;
SET SESSION binary_as_string = false; SET SESSION enable_geoparquet_conversion = true; SET SESSION ignore_unknown_crs = false;
SET SESSION validate_external_file_cache = 'VALIDATE_ALL';

-- The two sides.
CREATE OR REPLACE TEMPORARY VIEW left_rows AS
SELECT * FROM read_parquet('orders/part-1.parquet', hive_partitioning = false, can_have_nan = true);

-- Deleted rows, by the number of their file.
CREATE OR REPLACE TEMPORARY TABLE lakediff_right_positions1 AS
WITH listed(file, singles, runs) AS (VALUES
  (0, '3,5', ''))
SELECT file, CAST(unnest(string_split(singles, ',')) AS BIGINT) AS row_number FROM listed WHERE singles <> '';
CREATE OR REPLACE TEMPORARY VIEW right_rows AS
SELECT * FROM (
  SELECT f.id, f.status, f.amount, f.placed
  FROM read_parquet('orders/part-2.parquet', hive_partitioning = false, can_have_nan = true) AS f
  ANTI JOIN lakediff_right_positions1 AS positions ON positions.file = f.file_index AND positions.row_number = f.file_row_number
);

-- Rows that both sides share. They are only counted, and searched for keys that other rows repeat.
CREATE OR REPLACE TEMPORARY VIEW lakediff_shared_rows AS
SELECT * FROM read_parquet('orders/part-0.parquet', hive_partitioning = false, can_have_nan = true);

-- One changed cell. A value's class tells text from numbers and other words that look like it.
CREATE OR REPLACE TEMPORARY MACRO lakediff_cell(_column, _path, _kind, _old_class, _old, _new_class, _new) AS
  {column_name: _column, path: _path, kind: _kind,
   old_class: _old_class, old_value: CAST(_old AS VARCHAR), new_class: _new_class, new_value: CAST(_new AS VARCHAR)};

-- What is wrong with a column, if anything. One that was just "there" may have any type.
CREATE OR REPLACE TEMPORARY MACRO lakediff_column_problem(_place, _column, _is, _was) AS
  CASE WHEN _is IS NULL OR _was IS NULL OR _was NOT IN (_is, 'there') THEN
    printf('in %s, column %s is %s, but was %s when this script was printed; print it again',
           _place, _column, coalesce(_is, 'absent'), coalesce(_was, 'absent')) END;

-- A file's statistics can be wrong, so DuckDB must not reason from them.
SET disabled_optimizers = 'statistics_propagation,join_filter_pushdown,late_materialization';

-- With a problem there is no summary, even in a shell that goes on after an error.
CREATE OR REPLACE TEMPORARY TABLE lakediff_problems (message VARCHAR);

-- The script is right only for the columns that it was printed for, and with DuckDB's own functions.
INSERT INTO lakediff_problems
SELECT lakediff_column_problem('left_rows', column_name, column_type, was) AS message
FROM (DESCRIBE left_rows)
FULL JOIN (VALUES ('id', 'BIGINT'), ('status', 'VARCHAR'), ('amount', 'DECIMAL(10,2)'),
  ('placed', 'DATE')) AS printed(column_name, was) USING (column_name)
WHERE message IS NOT NULL;
INSERT INTO lakediff_problems
SELECT lakediff_column_problem('right_rows', column_name, column_type, was) AS message
FROM (DESCRIBE right_rows)
FULL JOIN (VALUES ('id', 'BIGINT'), ('status', 'VARCHAR'), ('amount', 'DECIMAL(10,2)'),
  ('placed', 'DATE')) AS printed(column_name, was) USING (column_name)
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
FROM (
  SELECT min(key0) AS key0, count(*) AS copies
  FROM (
    SELECT own.id AS key0, own.id AS form0 FROM left_rows AS own
    UNION ALL
    SELECT NULL AS key0, shared.id AS form0 FROM lakediff_shared_rows AS shared
    SEMI JOIN left_rows AS own ON shared.id IS NOT DISTINCT FROM own.id)
  GROUP BY form0 HAVING count(*) > 1 ORDER BY 1 LIMIT 1);
INSERT INTO lakediff_problems
SELECT concat('the right side repeats the key ', 'id=', coalesce(CAST(key0 AS VARCHAR), 'NULL'), ' in ', copies, ' rows')
FROM (
  SELECT min(key0) AS key0, count(*) AS copies
  FROM (
    SELECT own.id AS key0, own.id AS form0 FROM right_rows AS own
    UNION ALL
    SELECT shared.id AS key0, shared.id AS form0 FROM lakediff_shared_rows AS shared
    SEMI JOIN right_rows AS own ON shared.id IS NOT DISTINCT FROM own.id)
  GROUP BY form0 HAVING count(*) > 1 ORDER BY 1 LIMIT 1);
SET VARIABLE lakediff_checked = (SELECT error(message) FROM lakediff_problems LIMIT 1);

-- One join keeps only the rows that differ. All that follows comes from this table.
CREATE OR REPLACE TEMPORARY TABLE lakediff_differing_rows AS
SELECT * FROM (
  SELECT CASE WHEN l._found IS NULL THEN 'added' WHEN r._found IS NULL THEN 'removed' ELSE 'changed' END AS change,
         l.id AS old_id, l.status AS old_status, l.amount AS old_amount, l.placed AS old_placed,
         r.id AS new_id, r.status AS new_status, r.amount AS new_amount, r.placed AS new_placed,
         -- To leave a column out of the comparison, write false in place of its test.
         l.status IS DISTINCT FROM r.status AS differs_status,
         l.amount IS DISTINCT FROM r.amount AS differs_amount,
         l.placed IS DISTINCT FROM r.placed AS differs_placed
  FROM (SELECT *, true AS _found FROM left_rows) AS l
  FULL JOIN (SELECT *, true AS _found FROM right_rows) AS r
    ON l.id IS NOT DISTINCT FROM r.id)
WHERE change <> 'changed' OR differs_status OR differs_amount OR differs_placed;

-- The size of each side, with the rows that they share, and how many rows differ.
CREATE OR REPLACE TEMPORARY TABLE lakediff_row_counts AS
WITH shared AS (SELECT CAST(10 AS BIGINT) + (SELECT count(*) FROM lakediff_shared_rows))
SELECT (FROM shared) + (SELECT count(*) FROM left_rows) AS left_rows,
  (FROM shared) + (SELECT count(*) FROM right_rows) AS right_rows,
       count(*) FILTER (change = 'added') AS added, count(*) FILTER (change = 'removed') AS removed,
       count(*) FILTER (change = 'changed') AS changed
FROM lakediff_differing_rows;

-- The changed cells of each changed row, down to the list position or struct field.
CREATE OR REPLACE TEMPORARY TABLE lakediff_changed_cells AS
SELECT key, generate_subscripts(cells, 1) AS place, unnest(cells, max_depth := 2)
FROM (
  SELECT struct_pack(id := new_id) AS key, flatten([
    CASE WHEN differs_status
      THEN [lakediff_cell('status', 'status', 'changed', 'text', old_status, 'text', new_status)] END,
    CASE WHEN differs_amount
      THEN [lakediff_cell('amount', 'amount', 'changed', 'word', CAST(old_amount AS VARCHAR), 'word',
          CAST(new_amount AS VARCHAR))] END,
    CASE WHEN differs_placed
      THEN [lakediff_cell('placed', 'placed', 'changed', 'word', CAST(old_placed AS VARCHAR), 'word',
          CAST(new_placed AS VARCHAR))] END
  ]) AS cells
  FROM lakediff_differing_rows WHERE change = 'changed');

-- The results.
CREATE OR REPLACE TEMPORARY VIEW diff_schema AS
SELECT column_path, kind, nullif(old_type, '') AS old_type, nullif(new_type, '') AS new_type
FROM (VALUES ('', '', '', '')) AS t(column_path, kind, old_type, new_type) WHERE false;

CREATE OR REPLACE TEMPORARY VIEW diff_removed AS
SELECT old_id AS id, old_status AS status, old_amount AS amount, old_placed AS placed
FROM lakediff_differing_rows WHERE change = 'removed';

CREATE OR REPLACE TEMPORARY VIEW diff_added AS
SELECT new_id AS id, new_status AS status, new_amount AS amount, new_placed AS placed
FROM lakediff_differing_rows WHERE change = 'added';

CREATE OR REPLACE TEMPORARY VIEW diff_changed AS
SELECT struct_pack(id := new_id) AS key,
       struct_pack(id := old_id, status := old_status, amount := old_amount, placed := old_placed) AS old_row,
       struct_pack(id := new_id, status := new_status, amount := new_amount, placed := new_placed) AS new_row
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
