-- lakediff program, version 1, for DuckDB
--   left:    before.parquet
--   right:   after.parquet
--
-- It leaves diff_summary, diff_schema, diff_columns, diff_added, diff_removed, diff_changed and diff_cells.
-- What the differences have in common is in diff_findings.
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

-- A file's statistics can be wrong, so DuckDB must not reason from them.
SET disabled_optimizers = 'statistics_propagation,join_filter_pushdown,late_materialization';

-- With a problem there is no summary, even in a shell that goes on after an error.
CREATE OR REPLACE TEMPORARY TABLE lakediff_problems (message VARCHAR);

-- The script is right only for the columns that it was printed for, and with DuckDB's own functions.
INSERT INTO lakediff_problems
SELECT lakediff_column_problem('left_rows', column_name, column_type, was) AS message
FROM (DESCRIBE left_rows)
FULL JOIN (VALUES ('id', 'BIGINT'), ('status', 'VARCHAR'), ('amount', 'DECIMAL(10,2)'), ('placed', 'DATE'),
  ('note', 'VARCHAR')) AS printed(column_name, was) USING (column_name)
WHERE message IS NOT NULL;
INSERT INTO lakediff_problems
SELECT lakediff_column_problem('right_rows', column_name, column_type, was) AS message
FROM (DESCRIBE right_rows)
FULL JOIN (VALUES ('id', 'BIGINT'), ('status', 'VARCHAR'), ('amount', 'DECIMAL(10,2)'), ('placed', 'DATE'),
  ('remark', 'VARCHAR')) AS printed(column_name, was) USING (column_name)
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
  SELECT t.id AS value0, t.status AS value1, t.amount AS value2, t.placed AS value3, -1 AS weight
  FROM left_rows AS t
  UNION ALL
  SELECT t.id AS value0, t.status AS value1, t.amount AS value2, t.placed AS value3, 1 AS weight
  FROM right_rows AS t)
GROUP BY value0, value1, value2, value3
HAVING sum(weight) <> 0;

-- The rows that did not cancel out.
CREATE OR REPLACE TEMPORARY VIEW lakediff_left_unmatched AS
SELECT t.id, t.status, t.amount, t.placed, t.note
FROM left_rows AS t
JOIN lakediff_surplus AS s ON -s.balance > 0
  AND s.value0 IS NOT DISTINCT FROM t.id
  AND s.value1 IS NOT DISTINCT FROM t.status
  AND s.value2 IS NOT DISTINCT FROM t.amount
  AND s.value3 IS NOT DISTINCT FROM t.placed
QUALIFY row_number() OVER (PARTITION BY s.rowid ORDER BY t.id, t.status, t.amount, t.placed, t.note) <= -s.balance;
CREATE OR REPLACE TEMPORARY VIEW lakediff_right_unmatched AS
SELECT t.id, t.status, t.amount, t.placed, t.remark
FROM right_rows AS t
JOIN lakediff_surplus AS s ON s.balance > 0
  AND s.value0 IS NOT DISTINCT FROM t.id
  AND s.value1 IS NOT DISTINCT FROM t.status
  AND s.value2 IS NOT DISTINCT FROM t.amount
  AND s.value3 IS NOT DISTINCT FROM t.placed
QUALIFY row_number() OVER (PARTITION BY s.rowid ORDER BY t.id, t.status, t.amount, t.placed, t.remark) <= s.balance;

-- With no key, a row is either removed or added. All that follows comes from this table.
CREATE OR REPLACE TEMPORARY TABLE lakediff_differing_rows AS
SELECT 'removed' AS change, id AS old_id, status AS old_status, amount AS old_amount, placed AS old_placed,
       note AS old_note
FROM lakediff_left_unmatched
UNION ALL BY NAME
SELECT 'added' AS change, id AS new_id, status AS new_status, amount AS new_amount, placed AS new_placed,
       remark AS new_remark
FROM lakediff_right_unmatched;

-- The size of each side, and how many rows differ.
CREATE OR REPLACE TEMPORARY TABLE lakediff_row_counts AS
SELECT (SELECT count(*) FROM left_rows) AS left_rows, (SELECT count(*) FROM right_rows) AS right_rows,
       count(*) FILTER (change = 'added') AS added, count(*) FILTER (change = 'removed') AS removed,
       count(*) FILTER (change = 'changed') AS changed
FROM lakediff_differing_rows;

-- The changed cells of each changed row, down to the list position or struct field.
CREATE OR REPLACE TEMPORARY TABLE lakediff_changed_cells AS
SELECT NULL AS key, 0 AS place, unnest(lakediff_cell('', '', '', '', '', '', ''))
FROM lakediff_differing_rows WHERE false;

-- The results.
CREATE OR REPLACE TEMPORARY VIEW diff_schema AS
SELECT column_path, kind, nullif(old_type, '') AS old_type, nullif(new_type, '') AS new_type
FROM (VALUES
  ('note', 'removed', 'VARCHAR', ''),
  ('remark', 'added', '', 'VARCHAR')) AS t(column_path, kind, old_type, new_type);

CREATE OR REPLACE TEMPORARY VIEW diff_removed AS
SELECT old_id AS id, old_status AS status, old_amount AS amount, old_placed AS placed,
       old_note AS note
FROM lakediff_differing_rows WHERE change = 'removed';

CREATE OR REPLACE TEMPORARY VIEW diff_added AS
SELECT new_id AS id, new_status AS status, new_amount AS amount, new_placed AS placed,
       new_remark AS remark
FROM lakediff_differing_rows WHERE change = 'added';

CREATE OR REPLACE TEMPORARY VIEW diff_changed AS
SELECT NULL AS key,
       struct_pack(id := old_id, status := old_status, amount := old_amount, placed := old_placed,
         note := old_note) AS old_row,
       struct_pack(id := new_id, status := new_status, amount := new_amount, placed := new_placed,
         remark := new_remark) AS new_row
FROM lakediff_differing_rows WHERE change = 'changed';

CREATE OR REPLACE TEMPORARY VIEW diff_cells AS
SELECT key, column_name, path, kind, old_value, new_value FROM lakediff_changed_cells;

CREATE OR REPLACE TEMPORARY VIEW diff_columns AS
SELECT column_name, count(*) AS changed_cells FROM diff_cells GROUP BY column_name ORDER BY 2 DESC, 1;

CREATE OR REPLACE TEMPORARY VIEW diff_summary AS
SELECT added, removed, changed, (SELECT count(*) FROM diff_cells) AS changed_cells,
       (SELECT count(*) FROM diff_schema) AS schema_changes, left_rows, right_rows
FROM lakediff_row_counts WHERE NOT EXISTS (SELECT * FROM lakediff_problems);

-- The comparison is complete. The rest only explains it, and --summary leaves it out.
-- A finding reads as its path, message and detail, and holds for so many matches of a total.
CREATE OR REPLACE TEMPORARY TABLE diff_findings (
  path STRING, kind STRING, message STRING, detail STRING, matches BIGINT, total BIGINT, estimate BOOLEAN, flag STRING,
    segment STRING);

-- One column's value in a row.
CREATE OR REPLACE TEMPORARY MACRO lakediff_dimension(_column, _path, _value) AS {column_name: _column, dimension: _path,
  value: _value};

-- A value as text that is never NULL.
CREATE OR REPLACE TEMPORARY MACRO lakediff_key_text(_x) AS coalesce('=' || CAST(_x AS VARCHAR), '');

-- Text as one word for a POSIX shell. SQL is full of single quotes, so it reads best in double ones.
CREATE OR REPLACE TEMPORARY MACRO lakediff_shell_word(_text) AS
  CASE WHEN regexp_full_match(_text, '[\w.,=%+-]+') THEN _text
       WHEN contains(_text, '''') AND NOT contains(_text, '!') THEN '"' || regexp_replace(_text, '[$`"\\]', '\\\0', 'g') || '"'
       ELSE '''' || replace(_text, '''', '''\''''') || '''' END;

-- With a key, a removed and an added row could be shown as one changed row. These columns may be one.
INSERT INTO diff_findings
SELECT '', 'key', 'no two rows have the same', names, sampled, sampled, sampled < left_rows + right_rows,
       concat('--key ', lakediff_shell_word(names)), ''
FROM (WITH heads AS (
    SELECT 0 AS side, [lakediff_key_text(t.id), lakediff_key_text(t.status), lakediff_key_text(t.placed)] AS texts
    FROM (SELECT * FROM left_rows LIMIT 5000) AS t
    UNION ALL
    SELECT 1 AS side, [lakediff_key_text(t.id), lakediff_key_text(t.status), lakediff_key_text(t.placed)] AS texts
    FROM (SELECT * FROM right_rows LIMIT 5000) AS t
  ), choices AS (
    SELECT * FROM (VALUES (1, 'id', 1), (2, 'status', 0), (3, 'placed', 0)) AS c(place, name, named)
  ), singles AS (
    SELECT place, name, named, count(DISTINCT concat(side, texts[place])) = count(*) AS is_unique
    FROM heads, choices GROUP BY place, name, named
  ), parts AS (
    SELECT * FROM singles WHERE NOT is_unique AND place <= 8 AND NOT EXISTS (SELECT * FROM singles WHERE is_unique AND named = 1)
  ), sets AS (
    SELECT place AS a, NULL AS b, NULL AS c, 1 AS size, name AS names, named FROM singles WHERE is_unique
    UNION ALL
    SELECT a.place, b.place, NULL, 2, concat(a.name, ',', b.name), a.named + b.named
    FROM parts AS a JOIN parts AS b ON a.place < b.place
    UNION ALL
    SELECT a.place, b.place, c.place, 3, concat(a.name, ',', b.name, ',', c.name), a.named + b.named + c.named
    FROM parts AS a JOIN parts AS b ON a.place < b.place JOIN parts AS c ON b.place < c.place AND c.place <= 6
  ), unique_sets AS (
    SELECT a, b, c, size, names, named, sum(on_left + on_right) AS sampled, sum(on_left * on_right) AS paired
    FROM (
      SELECT a, b, c, size, names, named, count_if(side = 0) AS on_left, count_if(side = 1) AS on_right FROM heads, sets
      GROUP BY a, b, c, size, names, named, texts[a], texts[b], texts[c])
    GROUP BY a, b, c, size, names, named HAVING max(greatest(on_left, on_right)) = 1
  )
  SELECT * FROM (SELECT *, max(paired) OVER () AS most_paired FROM unique_sets)
  ORDER BY 2 * paired >= most_paired DESC, size = 1 AND named = 1 DESC, paired DESC, size, named DESC, a, b, c LIMIT 1),
    lakediff_row_counts
WHERE added > 0 AND removed > 0;

-- A dropped and an added column that have the same values, in some 5,000 rows. Agreeing on a value that nearly
-- all rows have says little, so the misses must also be few among the other rows.
INSERT INTO diff_findings
WITH size AS (SELECT left_rows AS rows_read FROM lakediff_row_counts), left_values AS (
  SELECT DISTINCT identity, pair.dimension, pair.value FROM (
    SELECT hash(t.id, t.status, t.amount, t.placed) AS identity, unnest([lakediff_dimension('note', 'note', t.note)]) AS pair
    FROM left_rows AS t WHERE hash(t.id, t.status, t.amount, t.placed) / pow(2, 64) <= 5000 / (SELECT greatest(rows_read, 1)
      FROM size))
), right_values AS (
  SELECT DISTINCT identity, pair.dimension, pair.value FROM (
    SELECT hash(t.id, t.status, t.amount, t.placed) AS identity,
      unnest([lakediff_dimension('remark', 'remark', t.remark)]) AS pair
    FROM right_rows AS t WHERE hash(t.id, t.status, t.amount, t.placed) / pow(2, 64) <= 5000 / (SELECT greatest(rows_read, 1)
      FROM size))
), by_value AS (
  SELECT l.dimension AS old_name, n.dimension AS new_name, l.value, count(*) AS tries, count(r.identity) AS hits
  FROM left_values AS l JOIN (SELECT DISTINCT identity, dimension FROM right_values) AS n ON n.identity = l.identity
  LEFT JOIN right_values AS r ON r.identity = l.identity AND r.dimension = n.dimension AND r.value IS NOT DISTINCT FROM l.value
  GROUP BY l.dimension, n.dimension, l.value
), alike AS (
  SELECT old_name, new_name, sum(hits) AS matches, sum(tries) AS total,
         row_number() OVER (PARTITION BY old_name ORDER BY sum(hits) DESC, new_name) AS old_turn,
         row_number() OVER (PARTITION BY new_name ORDER BY sum(hits) DESC, old_name) AS new_turn
  FROM by_value GROUP BY old_name, new_name
  HAVING count(value) > 0 AND 10 * sum(tries - hits) <= sum(tries) - max(tries)
)
SELECT new_name, 'rename', 'is new, and has the values of the dropped column', old_name, matches, total,
       rows_read > 5000, concat('--rename ', lakediff_shell_word(old_name || '=' || new_name)), ''
FROM alike, size WHERE old_turn = 1 AND new_turn = 1;

RESET disabled_optimizers;
SELECT * FROM diff_summary;
