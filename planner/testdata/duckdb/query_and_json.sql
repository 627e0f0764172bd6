-- lakediff program, version 1, for DuckDB
--   left:    sql:events.sql
--   right:   duckdb:shop.duckdb/events
--   input:   raw = raw.parquet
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

-- A time that names no zone is UTC, whatever this machine's zone.
SET SESSION TimeZone = 'UTC'; SET SESSION Calendar = 'gregorian';

-- A file's statistics can be wrong, so a query skips none of its inputs' rows by them.
SET disabled_optimizers = 'statistics_propagation,join_filter_pushdown,late_materialization,'
  || 'filter_pushdown,top_n_window_elimination,row_group_pruner,top_n';

-- Databases are attached read-only.
DETACH DATABASE IF EXISTS lakediff_database_1;
ATTACH 'shop.duckdb' AS lakediff_database_1 (TYPE duckdb, READ_ONLY);

-- What an earlier run has left would hide a table of the same name from the queries and views below.
DROP VIEW IF EXISTS temp.main.left_rows; DROP VIEW IF EXISTS temp.main.right_rows; DROP VIEW IF EXISTS temp.main.diff_summary;
  DROP VIEW IF EXISTS temp.main.diff_schema; DROP VIEW IF EXISTS temp.main.diff_columns; DROP VIEW IF EXISTS temp.main.diff_added;
  DROP VIEW IF EXISTS temp.main.diff_removed; DROP VIEW IF EXISTS temp.main.diff_changed;
  DROP VIEW IF EXISTS temp.main.diff_cells; DROP TABLE IF EXISTS temp.main.diff_findings;

-- The input raw.
CREATE OR REPLACE TEMPORARY VIEW lakediff_input_raw_rows AS
SELECT * FROM read_parquet('raw.parquet', hive_partitioning = false, can_have_nan = true);

-- events.sql runs once, so that every count is of the same rows.
CREATE OR REPLACE TEMPORARY TABLE lakediff_left_result AS
WITH raw AS (FROM lakediff_input_raw_rows)
FROM (
SELECT id, payload FROM raw
);

-- The two sides.
CREATE OR REPLACE TEMPORARY VIEW left_rows AS
SELECT * FROM lakediff_left_result;
CREATE OR REPLACE TEMPORARY VIEW right_rows AS
SELECT * FROM lakediff_database_1.main.events;

-- One changed cell. A value's class tells text from numbers and other words that look like it.
CREATE OR REPLACE TEMPORARY MACRO lakediff_cell(_column, _path, _kind, _old_class, _old, _new_class, _new) AS
  {column_name: _column, path: _path, kind: _kind,
   old_class: _old_class, old_value: CAST(_old AS VARCHAR), new_class: _new_class, new_value: CAST(_new AS VARCHAR)};

-- What is wrong with a column, if anything. One that was just "there" may have any type.
CREATE OR REPLACE TEMPORARY MACRO lakediff_column_problem(_place, _column, _is, _was) AS
  CASE WHEN _is IS NULL OR _was IS NULL OR _was NOT IN (_is, 'there') THEN
    printf('in %s, column %s is %s, but was %s when this script was printed; print it again',
           _place, _column, coalesce(_is, 'absent'), coalesce(_was, 'absent')) END;

-- JSON in which the number 1.50 is "#1.50" and the string abc is "abc#", since the parser would round numbers.
CREATE OR REPLACE TEMPORARY MACRO lakediff_guarded(_plain) AS
  CAST(json(regexp_replace(_plain, '"((?:[^"\\]|\\.)*)"|(-?\d[\d.eE+-]*)|(-?(?i:nan|infinity|inf))', '"\1\3#\2"',
        'g')) AS VARCHAR);

-- The values in a JSON array or object, as JSON text.
CREATE OR REPLACE TEMPORARY MACRO lakediff_json_items(_container, _every) AS
  list_transform(json_extract(_container, _every), lambda _v: coalesce(CAST(_v AS VARCHAR), 'null'));

-- The members of a guarded JSON object. Each key is spelled as a step of a path.
CREATE OR REPLACE TEMPORARY MACRO lakediff_json_members(_object) AS
  list_transform(list_zip(json_keys(_object), lakediff_json_items(_object, '$.*')), lambda _kv:
    {key: CASE WHEN regexp_full_match(_kv[1], '[A-Za-z_]\w*#') THEN '.' || left(_kv[1], -1)
               ELSE '."' || replace(left(_kv[1], -1), '"', '""') || '"' END,
     tie: 0, value: _kv[2]});

-- Makes a list's keys unique by numbering the copies of each, in the order of their ties.
CREATE OR REPLACE TEMPORARY MACRO lakediff_number_copies(_keys) AS
  list_transform([list_sort(list_transform(_keys, lambda _k, _i: {key: _k.key, tie: _k.tie, place: _i}))], lambda _sorted:
    list_transform([list_filter(list_transform(list_zip(_sorted, list_prepend(NULL, _sorted), true), lambda _near, _i:
        CASE WHEN _i = 1 OR _near[1].key IS DISTINCT FROM _near[2].key THEN _i END), lambda _start: _start > 0)], lambda _starts:
      list_transform(list_zip(_sorted, flatten(list_transform(
          list_zip(_starts, list_append(_starts[2:], len(_sorted) + 1), true), lambda _run: range(_run[2] - _run[1])))),
            lambda _z:
        {id: {key: _z[1].key, copy: _z[2]}, place: _z[1].place}))[1])[1];

-- Sorts the keys of both lists together, so that partners are neighbours. Gives [old, new] positions, 0 for none.
CREATE OR REPLACE TEMPORARY MACRO lakediff_match_positions(_old_keys, _new_keys) AS
  list_transform([list_sort(list_concat(
      list_transform(lakediff_number_copies(_old_keys), lambda _c: {id: _c.id, new_at: 0, old_at: _c.place}),
      list_transform(lakediff_number_copies(_new_keys), lambda _c: {id: _c.id, new_at: _c.place, old_at: 0})))], lambda _both:
    list_filter(list_transform(list_zip(_both, list_prepend(NULL, _both), list_append(_both, NULL)[2:], true), lambda _near:
      CASE WHEN _near[2] IS NOT NULL AND _near[1].id IS NOT DISTINCT FROM _near[2].id THEN NULL
           WHEN _near[3] IS NOT NULL AND _near[1].id IS NOT DISTINCT FROM _near[3].id THEN [_near[1].old_at, _near[3].new_at]
           ELSE [_near[1].old_at, _near[1].new_at] END), lambda _match: _match IS NOT NULL))[1];

-- The elements of two lists side by side where their keys are equal. One with no partner has no position there.
CREATE OR REPLACE TEMPORARY MACRO lakediff_pair_by_key(_olds, _news, _old_keys, _new_keys) AS
  list_transform([lakediff_match_positions(_old_keys, _new_keys)], lambda _matches:
    list_transform(list_zip(list_select(list_prepend(NULL, _olds), list_transform(_matches, lambda _m: _m[1] + 1)),
                            list_select(list_prepend(NULL, _news), list_transform(_matches, lambda _m: _m[2] + 1)),
                            _matches), lambda _z:
      {old: _z[1], new: _z[2], old_at: nullif(_z[3][1], 0), new_at: nullif(_z[3][2], 0)}))[1];

-- The elements of two lists side by side, with their positions. A side that has run out has no position.
CREATE OR REPLACE TEMPORARY MACRO lakediff_pair_in_order(_olds, _news) AS
  list_transform(list_zip(list_resize(_olds, greatest(len(_olds), len(_news))),
                          list_resize(_news, greatest(len(_olds), len(_news))),
                          range(1, len(_olds) + 1), range(1, len(_news) + 1)), lambda _z:
    {old: _z[1], new: _z[2], old_at: _z[3], new_at: _z[4]});

-- Walks two guarded JSON values side by side, a level at a time, and gives the places where their text differs,
-- or with _all, every leaf. What lies deeper than 64 levels stays in one piece.
CREATE OR REPLACE TEMPORARY MACRO lakediff_json_leaves(_old_tree, _new_tree, _all) AS
  list_transform([{path: '', pattern: '', old: _old_tree, new: _new_tree}], lambda _root:
    list_reduce(
      list_transform(range(least(64, 1 + length(regexp_replace(_root.old, '[^[{]+', '', 'g')))), lambda _level: [_root][2:]),
      lambda _places, _unused: flatten(list_transform(_places, lambda _p:
        CASE WHEN _p.old = _p.new AND NOT _all THEN []
             WHEN _p.old = _p.new AND _p.old IN ('{}', '[]') THEN [_p]
             WHEN starts_with(_p.old, '[') AND starts_with(_p.new, '[') THEN
               list_transform(lakediff_pair_in_order(lakediff_json_items(_p.old, '$[*]'), lakediff_json_items(_p.new, '$[*]')),
                 lambda _e:
                 {path: _p.path || '[' || (coalesce(_e.new_at, _e.old_at) - 1) || ']', pattern: _p.pattern || '[*]',
                  old: _e.old, new: _e.new})
             WHEN starts_with(_p.old, '{') AND starts_with(_p.new, '{') THEN
               list_transform(lakediff_pair_by_key(lakediff_json_members(_p.old), lakediff_json_members(_p.new),
                   lakediff_json_members(_p.old), lakediff_json_members(_p.new)), lambda _e:
                 list_transform([CASE WHEN _e.new_at IS NULL THEN _e.old.key ELSE _e.new.key END], lambda _step:
                   {path: _p.path || _step, pattern: _p.pattern || _step,
                    old: CASE WHEN _e.old_at > 0 THEN _e.old.value END, new: CASE WHEN _e.new_at > 0 THEN _e.new.value END})[1])
             ELSE [_p] END)),
      [_root]))[1];

-- Guarded JSON as it was before.
CREATE OR REPLACE TEMPORARY MACRO lakediff_unguarded(_guarded) AS
  replace(regexp_replace(_guarded, '"#(-?\d[\d.eE+-]*)"', '\1', 'g'), '#"', '"');

-- A value that should be JSON, as strictly valid JSON with no needless spaces and its numbers as they were written.
CREATE OR REPLACE TEMPORARY MACRO lakediff_json_text(_value) AS
  list_transform([CAST(_value AS VARCHAR)], lambda _json:
    CASE WHEN json_valid(_json) THEN lakediff_unguarded(lakediff_guarded(_json)) ELSE CAST(to_json(_json) AS VARCHAR) END)[1];

-- The class of what leaf_text gives.
CREATE OR REPLACE TEMPORARY MACRO lakediff_leaf_class(_guarded_leaf) AS
  CASE WHEN ends_with(_guarded_leaf, '#"') THEN 'text' ELSE 'json' END;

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

-- The plain number that a guarded leaf is, or NULL.
CREATE OR REPLACE TEMPORARY MACRO lakediff_leaf_number(_guarded_leaf) AS
  lakediff_plain_number(nullif(regexp_extract(_guarded_leaf, '^"#(-?\d[^#]*)"$', 1), ''));

-- A guarded leaf as reports show it: a string as its text, and anything else as JSON.
CREATE OR REPLACE TEMPORARY MACRO lakediff_leaf_text(_guarded_leaf) AS
  CASE WHEN ends_with(_guarded_leaf, '#"') THEN left(json_extract_string(_guarded_leaf, '$'), -1)
       ELSE nullif(lakediff_unguarded(_guarded_leaf), 'null') END;
RESET disabled_optimizers;

-- With a problem there is no summary, even in a shell that goes on after an error.
CREATE OR REPLACE TEMPORARY TABLE lakediff_problems (message VARCHAR);

-- The script is right only for the columns that it was printed for, and with DuckDB's own functions.
INSERT INTO lakediff_problems
SELECT lakediff_column_problem('left_rows', column_name, column_type, was) AS message
FROM (DESCRIBE left_rows)
FULL JOIN (VALUES ('id', 'BIGINT'), ('payload', 'JSON')) AS printed(column_name, was) USING (column_name)
WHERE message IS NOT NULL;
INSERT INTO lakediff_problems
SELECT lakediff_column_problem('right_rows', column_name, column_type, was) AS message
FROM (DESCRIBE right_rows)
FULL JOIN (VALUES ('id', 'BIGINT'), ('payload', 'JSON')) AS printed(column_name, was) USING (column_name)
WHERE message IS NOT NULL;
INSERT INTO lakediff_problems
SELECT 'the macro ' || function_name || ' hides DuckDB''s own of that name; drop it' FROM (
  SELECT function_name FROM system.main.duckdb_functions()
  QUALIFY NOT internal AND system.main.in_search_path(database_name, schema_name)
    AND system.main.bool_or(internal) OVER (PARTITION BY system.main.lower(function_name)));
-- The views do not show the files' own columns. If you point them at other files, name those here too.
INSERT INTO lakediff_problems
SELECT lakediff_column_problem('raw.parquet', column_name, column_type, was) AS message
FROM (DESCRIBE FROM read_parquet('raw.parquet', hive_partitioning = false))
FULL JOIN (VALUES ('id', 'BIGINT'), ('payload', 'JSON')) AS printed(column_name, was) USING (column_name)
WHERE message IS NOT NULL;
SET VARIABLE lakediff_checked = (SELECT error(message) FROM lakediff_problems LIMIT 1);

-- A key must name one row.
INSERT INTO lakediff_problems
SELECT concat('the left side repeats the key ', 'id=', coalesce(CAST(key0 AS VARCHAR), 'NULL'), ' in ', copies, ' rows')
FROM (SELECT t.id AS key0, count(*) AS copies FROM left_rows AS t
      GROUP BY t.id HAVING count(*) > 1 ORDER BY 1 LIMIT 1);
SET VARIABLE lakediff_checked = (SELECT error(message) FROM lakediff_problems LIMIT 1);

-- One join keeps only the rows that differ. All that follows comes from this table.
CREATE OR REPLACE TEMPORARY TABLE lakediff_differing_rows AS
SELECT * FROM (
  SELECT CASE WHEN l._found IS NULL THEN 'added' WHEN r._found IS NULL THEN 'removed' ELSE 'changed' END AS change,
         l.id AS old_id, l.payload AS old_payload,
         r.id AS new_id, r.payload AS new_payload,
         -- To leave a column out of the comparison, write false in place of its test.
         CASE WHEN l.payload IS NULL OR r.payload IS NULL THEN (l.payload IS NULL) <> (r.payload IS NULL)
              WHEN CAST(l.payload AS VARCHAR) = CAST(r.payload AS VARCHAR) THEN false
              ELSE len(list_filter(lakediff_json_leaves(lakediff_guarded(lakediff_json_text(l.payload)),
                    lakediff_guarded(lakediff_json_text(r.payload)), false), lambda _leaf:
                  CASE WHEN CASE WHEN ends_with((_leaf).old, '#"') THEN coalesce('"' || lakediff_leaf_text((_leaf).old), 'null')
                      ELSE coalesce(lakediff_leaf_number((_leaf).old), (_leaf).old) END IS NOT DISTINCT FROM CASE
                      WHEN ends_with((_leaf).new, '#"') THEN coalesce('"' || lakediff_leaf_text((_leaf).new), 'null')
                      ELSE coalesce(lakediff_leaf_number((_leaf).new), (_leaf).new) END THEN false
                       ELSE true END)) > 0 END AS differs_payload
  FROM (SELECT *, true AS _found FROM left_rows) AS l
  FULL JOIN (SELECT *, true AS _found FROM right_rows) AS r
    ON l.id IS NOT DISTINCT FROM r.id)
WHERE change <> 'changed' OR differs_payload;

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

-- The changed cells of each changed row, down to the list position or struct field.
CREATE OR REPLACE TEMPORARY TABLE lakediff_changed_cells AS
SELECT key, generate_subscripts(cells, 1) AS place, unnest(cells, max_depth := 2)
FROM (
  SELECT struct_pack(id := new_id) AS key, flatten([
    CASE WHEN differs_payload
      THEN CASE WHEN old_payload IS NULL OR new_payload IS NULL
        THEN [lakediff_cell('payload', 'payload', 'changed', 'json', lakediff_json_text(old_payload), 'json',
            lakediff_json_text(new_payload))]
      ELSE list_transform(list_filter(lakediff_json_leaves(lakediff_guarded(lakediff_json_text(old_payload)),
            lakediff_guarded(lakediff_json_text(new_payload)), false), lambda _leaf:
          CASE WHEN CASE WHEN ends_with((_leaf).old, '#"') THEN coalesce('"' || lakediff_leaf_text((_leaf).old), 'null')
              ELSE coalesce(lakediff_leaf_number((_leaf).old), (_leaf).old) END IS NOT DISTINCT FROM CASE
              WHEN ends_with((_leaf).new, '#"') THEN coalesce('"' || lakediff_leaf_text((_leaf).new), 'null')
              ELSE coalesce(lakediff_leaf_number((_leaf).new), (_leaf).new) END THEN false
               ELSE true END), lambda _leaf:
        lakediff_cell('payload', 'payload' || (_leaf).path,
          CASE WHEN (_leaf).old IS NULL THEN 'added'
               WHEN (_leaf).new IS NULL THEN 'removed' ELSE 'changed' END,
          lakediff_leaf_class((_leaf).old), lakediff_leaf_text((_leaf).old), lakediff_leaf_class((_leaf).new),
            lakediff_leaf_text((_leaf).new))) END END
  ]) AS cells
  FROM lakediff_differing_rows WHERE change = 'changed');

-- The results.
CREATE OR REPLACE TEMPORARY VIEW diff_schema AS
SELECT column_path, kind, nullif(old_type, '') AS old_type, nullif(new_type, '') AS new_type
FROM (VALUES ('', '', '', '')) AS t(column_path, kind, old_type, new_type) WHERE false;

CREATE OR REPLACE TEMPORARY VIEW diff_removed AS
SELECT old_id AS id, old_payload AS payload
FROM lakediff_differing_rows WHERE change = 'removed';

CREATE OR REPLACE TEMPORARY VIEW diff_added AS
SELECT new_id AS id, new_payload AS payload
FROM lakediff_differing_rows WHERE change = 'added';

CREATE OR REPLACE TEMPORARY VIEW diff_changed AS
SELECT struct_pack(id := new_id) AS key,
       struct_pack(id := old_id, payload := old_payload) AS old_row,
       struct_pack(id := new_id, payload := new_payload) AS new_row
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
