-- lakediff program, version 1, for DuckDB
--   left:    before.parquet
--   right:   after.parquet
--   options: --key id --allow-duplicates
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

-- Moves the point by the exponent, within a padding of zeros that is then cut off again.
CREATE OR REPLACE TEMPORARY MACRO lakediff_without_exponent(_number) AS
  list_transform([regexp_extract(_number, '(-?)(\d*)\.?(\d*)[eE]?(.*)', ['sign', 'whole', 'fraction', 'exponent'])], lambda _n:
    list_transform([coalesce(TRY_CAST(_n.exponent AS INTEGER), 0)], lambda _shift:
      _n.sign || regexp_replace(
        rpad(left(_n.whole || _n.fraction, greatest(length(_n.whole) + _shift, 0)),
          CAST(greatest(length(_n.whole) + _shift, 1) AS INTEGER), '0')
          || '.' || repeat('0', -length(_n.whole) - _shift) || substr(_n.whole || _n.fraction,
            greatest(length(_n.whole) + _shift, 0) + 1),
        '^0*(\d+?)(?:\.0*|(\.\d*[1-9])0*)$', '\1\2'))[1])[1];

-- The number that a text spells, with no exponent and no needless zeros. NULL if it spells none without loss.
CREATE OR REPLACE TEMPORARY MACRO lakediff_plain_number(_spelling) AS
  CASE WHEN CAST(TRY_CAST(_spelling AS BIGINT) AS VARCHAR) = _spelling THEN _spelling
  ELSE list_transform([_spelling], lambda _s:
    CASE WHEN regexp_full_match(_s, '-?(0|0?\.0+)([eE][+-]?\d+)?') THEN '0'
         WHEN regexp_full_match(_s, '-?[1-9]\d*') THEN _s
         WHEN regexp_full_match(_s, '-?(0|[1-9]\d*)\.\d+') THEN rtrim(rtrim(_s, '0'), '.')
         WHEN regexp_full_match(_s, '-?((0|[1-9]\d*)(\.\d+)?|\.\d+)([eE][+-]?\d{1,3})?') THEN lakediff_without_exponent(_s)
         WHEN lower(_s) IN ('nan', '-nan') THEN 'NaN'
         WHEN lower(_s) IN ('inf', 'infinity') THEN 'Infinity'
         WHEN lower(_s) IN ('-inf', '-infinity') THEN '-Infinity' END)[1] END;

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
FULL JOIN (VALUES ('id', 'VARCHAR'), ('status', 'VARCHAR'), ('amount', 'DECIMAL(10,2)'),
  ('placed', 'DATE')) AS printed(column_name, was) USING (column_name)
WHERE message IS NOT NULL;
INSERT INTO lakediff_problems
SELECT 'the macro ' || function_name || ' hides DuckDB''s own of that name; drop it' FROM (
  SELECT function_name FROM system.main.duckdb_functions()
  QUALIFY NOT internal AND system.main.in_search_path(database_name, schema_name)
    AND system.main.bool_or(internal) OVER (PARTITION BY system.main.lower(function_name)));
SET VARIABLE lakediff_checked = (SELECT error(message) FROM lakediff_problems LIMIT 1);
SET VARIABLE lakediff_checked = (SELECT error(message) FROM lakediff_problems LIMIT 1);

-- Equal rows cancel out. The balance is how many more copies of a row the right side has than the left.
CREATE OR REPLACE TEMPORARY TABLE lakediff_surplus AS
SELECT value0, value1, value2, value3, sum(weight) AS balance
FROM (
  SELECT CAST(t.id AS VARCHAR) AS value0, t.status AS value1, t.amount AS value2, t.placed AS value3, -1 AS weight
  FROM left_rows AS t
  UNION ALL
  SELECT coalesce(lakediff_plain_number(t.id), 'text: ' || t.id) AS value0, t.status AS value1, t.amount AS value2,
    t.placed AS value3, 1 AS weight
  FROM right_rows AS t)
GROUP BY value0, value1, value2, value3
HAVING sum(weight) <> 0;

-- The rows that did not cancel out.
CREATE OR REPLACE TEMPORARY VIEW lakediff_left_unmatched AS
SELECT t.id, t.status, t.amount, t.placed
FROM left_rows AS t
JOIN lakediff_surplus AS s ON -s.balance > 0
  AND s.value0 IS NOT DISTINCT FROM CAST(t.id AS VARCHAR)
  AND s.value1 IS NOT DISTINCT FROM t.status
  AND s.value2 IS NOT DISTINCT FROM t.amount
  AND s.value3 IS NOT DISTINCT FROM t.placed
QUALIFY row_number() OVER (PARTITION BY s.rowid ORDER BY t.id, t.status, t.amount, t.placed) <= -s.balance;
CREATE OR REPLACE TEMPORARY VIEW lakediff_right_unmatched AS
SELECT t.id, t.status, t.amount, t.placed
FROM right_rows AS t
JOIN lakediff_surplus AS s ON s.balance > 0
  AND s.value0 IS NOT DISTINCT FROM coalesce(lakediff_plain_number(t.id), 'text: ' || t.id)
  AND s.value1 IS NOT DISTINCT FROM t.status
  AND s.value2 IS NOT DISTINCT FROM t.amount
  AND s.value3 IS NOT DISTINCT FROM t.placed
QUALIFY row_number() OVER (PARTITION BY s.rowid ORDER BY t.id, t.status, t.amount, t.placed) <= s.balance;

-- Within a key they pair up in value order. All that follows comes from this table.
CREATE OR REPLACE TEMPORARY TABLE lakediff_differing_rows AS
SELECT * FROM (
  SELECT CASE WHEN l._found IS NULL THEN 'added' WHEN r._found IS NULL THEN 'removed' ELSE 'changed' END AS change,
         coalesce(r._copy, l._copy) AS copy,
         l.id AS old_id, l.status AS old_status, l.amount AS old_amount, l.placed AS old_placed,
         r.id AS new_id, r.status AS new_status, r.amount AS new_amount, r.placed AS new_placed,
         -- To leave a column out of the comparison, write false in place of its test.
         l.status IS DISTINCT FROM r.status AS differs_status,
         l.amount IS DISTINCT FROM r.amount AS differs_amount,
         l.placed IS DISTINCT FROM r.placed AS differs_placed
  FROM (SELECT *, true AS _found, row_number() OVER (
          PARTITION BY CAST(t.id AS VARCHAR)
          ORDER BY t.status, t.amount, t.placed, t.id, t.status, t.amount, t.placed) AS _copy
        FROM lakediff_left_unmatched AS t) AS l
  FULL JOIN (SELECT *, true AS _found, row_number() OVER (
          PARTITION BY coalesce(lakediff_plain_number(t.id), 'text: ' || t.id)
          ORDER BY t.status, t.amount, t.placed, t.id, t.status, t.amount, t.placed) AS _copy
        FROM lakediff_right_unmatched AS t) AS r
    ON CAST(l.id AS VARCHAR) IS NOT DISTINCT FROM coalesce(lakediff_plain_number(r.id), 'text: ' || r.id) AND l._copy = r._copy)
WHERE change <> 'changed' OR differs_status OR differs_amount OR differs_placed;

-- The size of each side, and how many rows differ.
CREATE OR REPLACE TEMPORARY TABLE lakediff_row_counts AS
SELECT (SELECT count(*) FROM left_rows) AS left_rows, (SELECT count(*) FROM right_rows) AS right_rows,
       count(*) FILTER (change = 'added') AS added, count(*) FILTER (change = 'removed') AS removed,
       count(*) FILTER (change = 'changed') AS changed
FROM lakediff_differing_rows;

-- The changed cells of each changed row, down to the list position or struct field.
CREATE OR REPLACE TEMPORARY TABLE lakediff_changed_cells AS
SELECT key, copy, generate_subscripts(cells, 1) AS place, unnest(cells, max_depth := 2)
FROM (
  SELECT struct_pack(id := new_id) AS key, copy, flatten([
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
FROM (VALUES
  ('id', 'type_changed', 'BIGINT', 'VARCHAR')) AS t(column_path, kind, old_type, new_type);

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
