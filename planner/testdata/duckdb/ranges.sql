-- lakediff program, version 1, for DuckDB
--   left:    before.parquet
--   right:   after.parquet
--   options: --key id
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

-- The files are opened once for each range of rows, and no page is needed twice.
SET parquet_metadata_cache = true;
SET enable_external_file_cache = false;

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
-- One bit for each possible value shows quickly that no key repeats. If it does not, the keys are counted.
SET VARIABLE lakediff_may_repeat = (
  SELECT count(*) <> coalesce(bit_count(bitstring_agg(id, CAST(0 AS BIGINT), CAST(5999999 AS BIGINT))
    FILTER (id BETWEEN 0 AND 5999999)), 0)
  FROM left_rows);
INSERT INTO lakediff_problems
SELECT concat('the left side repeats the key ', 'id=', coalesce(CAST(key0 AS VARCHAR), 'NULL'), ' in ', copies, ' rows')
FROM (SELECT t.id AS key0, count(*) AS copies FROM left_rows AS t WHERE getvariable('lakediff_may_repeat')
      GROUP BY t.id HAVING count(*) > 1 ORDER BY 1 LIMIT 1);
SET VARIABLE lakediff_checked = (SELECT error(message) FROM lakediff_problems LIMIT 1);

-- One join keeps only the rows that differ. All that follows comes from this table.
-- The rows are clustered, so a range of them is done at a time, in little memory. The ranges cover every value.
CREATE OR REPLACE TEMPORARY MACRO lakediff_differing_rows_between(_from, _to) AS TABLE
SELECT * FROM (
  SELECT CASE WHEN l._found IS NULL THEN 'added' WHEN r._found IS NULL THEN 'removed' ELSE 'changed' END AS change,
         l.id AS old_id, l.status AS old_status, l.amount AS old_amount, l.placed AS old_placed,
         r.id AS new_id, r.status AS new_status, r.amount AS new_amount, r.placed AS new_placed,
         -- To leave a column out of the comparison, write false in place of its test.
         l.status IS DISTINCT FROM r.status AS differs_status,
         l.amount IS DISTINCT FROM r.amount AS differs_amount,
         l.placed IS DISTINCT FROM r.placed AS differs_placed
  FROM (SELECT *, true AS _found FROM left_rows
        WHERE (_from IS NULL OR id >= _from) AND (_to IS NULL OR id < _to) OR (_to IS NULL AND id IS NULL)) AS l
  FULL JOIN (SELECT *, true AS _found FROM right_rows
        WHERE (_from IS NULL OR id >= _from) AND (_to IS NULL OR id < _to) OR (_to IS NULL AND id IS NULL)) AS r
    ON l.id IS NOT DISTINCT FROM r.id)
WHERE change <> 'changed' OR differs_status OR differs_amount OR differs_placed;
CREATE OR REPLACE TEMPORARY TABLE lakediff_differing_rows AS FROM lakediff_differing_rows_between(NULL, 2000000);
INSERT INTO lakediff_differing_rows FROM lakediff_differing_rows_between(2000000, 4000000);
INSERT INTO lakediff_differing_rows FROM lakediff_differing_rows_between(4000000, NULL);

-- A range skips row groups by their statistics. If the ranges did not see every row, the work is done again without them.
CREATE OR REPLACE TEMPORARY MACRO lakediff_differing_rows_reads(_from, _to) AS TABLE
SELECT count(*) AS seen FROM left_rows
      WHERE (_from IS NULL OR id >= _from) AND (_to IS NULL OR id < _to) OR (_to IS NULL AND id IS NULL)
UNION ALL
SELECT count(*) AS seen FROM right_rows
      WHERE (_from IS NULL OR id >= _from) AND (_to IS NULL OR id < _to) OR (_to IS NULL AND id IS NULL);
SET VARIABLE lakediff_unseen = (SELECT count(*) FROM left_rows) + (SELECT count(*) FROM right_rows);
SET VARIABLE lakediff_unseen = getvariable('lakediff_unseen') - (SELECT sum(seen) FROM (
  FROM lakediff_differing_rows_reads(NULL, 2000000)
  UNION ALL FROM lakediff_differing_rows_reads(2000000, 4000000)
  UNION ALL FROM lakediff_differing_rows_reads(4000000, NULL)));
DELETE FROM lakediff_differing_rows WHERE getvariable('lakediff_unseen') <> 0;
INSERT INTO lakediff_differing_rows FROM lakediff_differing_rows_between(NULL, NULL) WHERE getvariable('lakediff_unseen') <> 0;

-- The size of each side, and how many rows differ.
CREATE OR REPLACE TEMPORARY TABLE lakediff_row_counts AS
SELECT (SELECT count(*) FROM left_rows) AS left_rows, (SELECT count(*) FROM right_rows) AS right_rows,
       count(*) FILTER (change = 'added') AS added, count(*) FILTER (change = 'removed') AS removed,
       count(*) FILTER (change = 'changed') AS changed
FROM lakediff_differing_rows;

-- The left keys are unique. So the right ones are too, if the added ones are and both sides match as many rows.
SET VARIABLE lakediff_may_repeat = (
  SELECT left_rows - removed <> right_rows - added
      OR EXISTS (SELECT 1 FROM lakediff_differing_rows WHERE change = 'added' GROUP BY new_id HAVING count(*) > 1)
  FROM lakediff_row_counts);
INSERT INTO lakediff_problems
SELECT concat('the right side repeats the key ', 'id=', coalesce(CAST(key0 AS VARCHAR), 'NULL'), ' in ', copies, ' rows')
FROM (SELECT t.id AS key0, count(*) AS copies FROM right_rows AS t WHERE getvariable('lakediff_may_repeat')
      GROUP BY t.id HAVING count(*) > 1 ORDER BY 1 LIMIT 1);
SET VARIABLE lakediff_checked = (SELECT error(message) FROM lakediff_problems LIMIT 1);

-- How many rows have a change in each column.
CREATE OR REPLACE TEMPORARY TABLE lakediff_column_counts AS
SELECT unnest(counts) AS changed_rows, list_sum(counts) > 100000 AS are_many,
       unnest(['status', 'amount', 'placed']) AS column_name,
       false AS is_nested
FROM (SELECT [*COLUMNS(*)]::BIGINT[] AS counts
      FROM (SELECT coalesce(count_if(COLUMNS('^differs_')), 0) FROM lakediff_differing_rows WHERE change = 'changed'));

-- If they are many, only a share of each column's changes is spelled now, some 10000, and the others when they are read.
-- Nested values must all be spelled, in order to count their cells. A column with no changes has no share, and is not read.
SET VARIABLE lakediff_shares = (
  SELECT map_from_entries(list((column_name, if(are_many AND NOT is_nested, least(10000 / changed_rows, 1), 1))))
  FROM lakediff_column_counts WHERE changed_rows > 0);
CREATE OR REPLACE TEMPORARY MACRO lakediff_share(_column) AS coalesce(getvariable('lakediff_shares')[_column], 0);

-- The changed cells of each changed row, down to the list position or struct field.
CREATE OR REPLACE TEMPORARY MACRO lakediff_cells_of(_rows) AS TABLE
SELECT key, generate_subscripts(cells, 1) AS place, unnest(cells, max_depth := 2)
FROM (
  SELECT struct_pack(id := new_id) AS key, flatten([
    CASE WHEN lakediff_share('status') > 0 AND differs_status
      THEN [lakediff_cell('status', 'status', 'changed', 'text', old_status, 'text', new_status)] END,
    CASE WHEN lakediff_share('amount') > 0 AND differs_amount
      THEN [lakediff_cell('amount', 'amount', 'changed', 'word', CAST(old_amount AS VARCHAR), 'word',
          CAST(new_amount AS VARCHAR))] END,
    CASE WHEN lakediff_share('placed') > 0 AND differs_placed
      THEN [lakediff_cell('placed', 'placed', 'changed', 'word', CAST(old_placed AS VARCHAR), 'word',
          CAST(new_placed AS VARCHAR))] END
  ]) AS cells
  FROM query_table(_rows) WHERE change = 'changed');
-- The rows within the largest share. As a test of integers, this is done during the scan.
CREATE OR REPLACE TEMPORARY VIEW lakediff_drawn_rows AS
FROM lakediff_differing_rows WHERE hash(hash(struct_pack(id := new_id)))
  <= coalesce(TRY_CAST(list_max(map_values(getvariable('lakediff_shares'))) * pow(2, 64) AS UBIGINT), ~CAST(0 AS UBIGINT));
CREATE OR REPLACE TEMPORARY TABLE lakediff_spelled_cells AS
WITH drawn AS (
  FROM lakediff_drawn_rows
  WHERE coalesce(list_min(map_values(getvariable('lakediff_shares'))), 1) = 1
    OR hash(hash(struct_pack(id := new_id))) / pow(2, 64) <= greatest(
    if(differs_status, lakediff_share('status'), 0), if(differs_amount, lakediff_share('amount'), 0),
    if(differs_placed, lakediff_share('placed'), 0))
)
FROM lakediff_cells_of(drawn);
CREATE OR REPLACE TEMPORARY VIEW lakediff_all_cells AS
FROM query(if(coalesce(list_min(map_values(getvariable('lakediff_shares'))), 1) = 1, 'FROM lakediff_spelled_cells',
    'FROM lakediff_cells_of(lakediff_differing_rows)'));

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
SELECT key, column_name, path, kind, old_value, new_value FROM lakediff_all_cells;

CREATE OR REPLACE TEMPORARY VIEW diff_columns AS
SELECT column_name, changed_rows AS changed_cells FROM lakediff_column_counts WHERE NOT is_nested AND changed_rows > 0
UNION ALL
SELECT column_name, count(*) FROM lakediff_spelled_cells JOIN lakediff_column_counts USING (column_name) WHERE is_nested
  GROUP BY column_name
ORDER BY 2 DESC, 1;

CREATE OR REPLACE TEMPORARY VIEW diff_summary AS
SELECT added, removed, changed, (SELECT CAST(coalesce(sum(changed_cells), 0) AS BIGINT) FROM diff_columns) AS changed_cells,
       (SELECT count(*) FROM diff_schema) AS schema_changes, left_rows, right_rows
FROM lakediff_row_counts WHERE NOT EXISTS (SELECT * FROM lakediff_problems);

RESET disabled_optimizers;
SELECT * FROM diff_summary;
