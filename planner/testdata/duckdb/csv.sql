-- lakediff program, version 1, for DuckDB
--   left:    export.csv, found to be separated by semicolons
--   right:   orders.parquet
--   options: --key id --where paid
--
-- It leaves diff_summary, diff_schema, diff_columns, diff_added, diff_removed, diff_changed and diff_cells.
-- To compare other data with the same columns and types, change only left_rows and right_rows.

-- The boolean that untyped text spells, or NULL.
CREATE OR REPLACE TEMPORARY MACRO lakediff_boolean(_cell) AS
  CASE WHEN lower(_cell) IN ('true', 't', 'yes', 'y', '1') THEN true
    WHEN lower(_cell) IN ('false', 'f', 'no', 'n', '0') THEN false END;

-- One changed cell. A value's class tells text from numbers and other words that look like it.
CREATE OR REPLACE TEMPORARY MACRO lakediff_cell(_column, _path, _kind, _old_class, _old, _new_class, _new) AS
  {column_name: _column, path: _path, kind: _kind,
   old_class: _old_class, old_value: CAST(_old AS VARCHAR), new_class: _new_class, new_value: CAST(_new AS VARCHAR)};

-- What is wrong with a column, if anything. One that was just "there" may have any type.
CREATE OR REPLACE TEMPORARY MACRO lakediff_column_problem(_place, _column, _is, _was) AS
  CASE WHEN _is IS NULL OR _was IS NULL OR _was NOT IN (_is, 'there') THEN
    printf('in %s, column %s is %s, but was %s when this script was printed; print it again',
           _place, _column, coalesce(_is, 'absent'), coalesce(_was, 'absent')) END;

-- The typographer's minus, and the accountant's (5) and 5-, as a plain one.
CREATE OR REPLACE TEMPORARY MACRO lakediff_with_minus(_cell) AS regexp_replace(_cell, '^(?:\x{2212}(.+)|\((.+)\)|(.+)-)$',
  '-\1\2\3');

-- 1.234,5 and 1 234,5 as 1234.5. Other text stays as it is.
CREATE OR REPLACE TEMPORARY MACRO lakediff_from_decimal_comma(_cell) AS
  CASE WHEN regexp_full_match(_cell, '-?\d*(,\d+)?([eE][+-]?\d+)?') AND regexp_matches(_cell, '^-?,?\d')
    THEN replace(_cell, ',', '.')
       WHEN regexp_full_match(lakediff_with_minus(_cell),
              '-?(\d*(,\d+)?([eE][+-]?\d+)?|[1-9]\d{0,2}((\.\d{3})+|([ ''\x{a0}\x{202f}\x{2019}]\d{3})+)(,\d+)?)')
       THEN replace(regexp_replace(lakediff_with_minus(_cell), '[^\d,eE+-]', '', 'g'), ',', '.')
       ELSE _cell END;

-- The names in a header, in which letter case and the spaces around each mean nothing.
CREATE OR REPLACE TEMPORARY MACRO lakediff_header_names(_fields) AS
  list_transform(_fields, lambda _name:
    lower(upper(regexp_replace(coalesce(_name, ''), '^[\pZ\t-\r\x{85}\x{feff}]+|[\pZ\t-\r\x{85}]+$', '', 'g'))));

-- A date or time in one of the layouts, in ISO 8601. Other text stays as it is, even the words that strptime takes.
CREATE OR REPLACE TEMPORARY MACRO lakediff_iso_time(_cell, _layouts) AS
  coalesce(CASE WHEN regexp_matches(_cell, '\d') THEN CAST(try_strptime(_cell, _layouts) AS VARCHAR) END, _cell);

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

-- A date or timestamp in nanoseconds, given its count of some unit. The infinities lie beyond all others.
CREATE OR REPLACE TEMPORARY MACRO lakediff_since_1970(_time, _count, _nanos_each) AS
  CASE WHEN isfinite(_time) THEN CAST(_count AS HUGEINT) * _nanos_each
       WHEN CAST(_time AS VARCHAR) = 'infinity' THEN CAST('1e30' AS HUGEINT)
       WHEN _time IS NOT NULL THEN CAST('-1e30' AS HUGEINT) END;

-- The nanoseconds since 1970 that a text spells in ISO 8601, or NULL. A time that names no zone is UTC.
CREATE OR REPLACE TEMPORARY MACRO lakediff_text_nanos(_spelling) AS
  list_transform([regexp_extract(_spelling,
      '^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?:(:\d\d)(?:\.(\d{1,9})0*)?)? ?(?:Z|UTC|([+-])([01]\d)(?::?([0-5]\d))?)?)?$',
      ['day', 'clock', 'seconds', 'fraction', 'sign', 'hours', 'minutes'])], lambda _t:
    CAST(epoch_us(TRY_CAST(_t.day || ' ' || rpad(_t.clock, 5, '00:00') || rpad(_t.seconds, 3,
            ':00') AS TIMESTAMP)) AS HUGEINT) * 1000
      + CAST(rpad(_t.fraction, 9, '0') AS BIGINT)
      - CAST(_t.sign || '1' AS BIGINT) * (CAST('0' || _t.hours AS BIGINT) * 60 + CAST('0' || _t.minutes AS BIGINT)) * epoch_ns(
        INTERVAL 1 MINUTE))[1];

-- The answer that all readings of an ambiguous text give.
CREATE OR REPLACE TEMPORARY MACRO lakediff_unanimous(_answers, _ambiguity) AS
  list_reduce(_answers, lambda _one, _other: CASE WHEN _one <> _other THEN error(_ambiguity) ELSE _one END);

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
SELECT _unfiltered_id AS id, _unfiltered_status AS status, _unfiltered_amount AS amount,
       _unfiltered_placed AS placed, _unfiltered_paid AS paid
FROM (
  SELECT lakediff_boolean(CASE lower(nullif(paid, '')) WHEN 'ja' THEN 'true' WHEN 'nein' THEN 'false'
      ELSE nullif(paid, '') END) AS paid,
         id AS _unfiltered_id, status AS _unfiltered_status, amount AS _unfiltered_amount,
         placed AS _unfiltered_placed, paid AS _unfiltered_paid
  FROM read_csv('export.csv', auto_detect = false, header = true, delim = ';', quote = '"', escape = '"', strict_mode = true,
    compression = 'uncompressed', hive_partitioning = false,
    columns = {id: 'VARCHAR', status: 'VARCHAR', amount: 'VARCHAR', placed: 'VARCHAR', paid: 'VARCHAR'})
)
WHERE (
  paid
);
CREATE OR REPLACE TEMPORARY VIEW right_rows AS
SELECT * FROM read_parquet('orders.parquet', hive_partitioning = false, can_have_nan = true)
WHERE (
  paid
);

-- A file's statistics can be wrong. The filter skips row groups by them only if it then finds as many rows as without.
SET disabled_optimizers =
  'statistics_propagation,join_filter_pushdown,late_materialization,filter_pushdown,top_n_window_elimination';
SET VARIABLE lakediff_filtered = (SELECT count(*) FROM right_rows);
SET disabled_optimizers = 'statistics_propagation,join_filter_pushdown,late_materialization';
SET VARIABLE lakediff_lost = getvariable('lakediff_filtered') - ((SELECT count(*) FROM right_rows));
SET disabled_optimizers = 'statistics_propagation,join_filter_pushdown,late_materialization'
  || if(getvariable('lakediff_lost') = 0, '', ',filter_pushdown,top_n_window_elimination');

-- With a problem there is no summary, even in a shell that goes on after an error.
CREATE OR REPLACE TEMPORARY TABLE lakediff_problems (message VARCHAR);

-- The script is right only for the columns that it was printed for, and with DuckDB's own functions.
INSERT INTO lakediff_problems
SELECT lakediff_column_problem('left_rows', column_name, column_type, was) AS message
FROM (DESCRIBE left_rows)
FULL JOIN (VALUES ('id', 'VARCHAR'), ('status', 'VARCHAR'), ('amount', 'VARCHAR'), ('placed', 'VARCHAR'),
  ('paid', 'VARCHAR')) AS printed(column_name, was) USING (column_name)
WHERE message IS NOT NULL;
INSERT INTO lakediff_problems
SELECT lakediff_column_problem('right_rows', column_name, column_type, was) AS message
FROM (DESCRIBE right_rows)
FULL JOIN (VALUES ('id', 'BIGINT'), ('status', 'VARCHAR'), ('amount', 'DECIMAL(10,2)'), ('placed', 'DATE'),
  ('paid', 'BOOLEAN')) AS printed(column_name, was) USING (column_name)
WHERE message IS NOT NULL;
INSERT INTO lakediff_problems
SELECT 'the macro ' || function_name || ' hides DuckDB''s own of that name; drop it' FROM (
  SELECT function_name FROM system.main.duckdb_functions()
  QUALIFY NOT internal AND system.main.in_search_path(database_name, schema_name)
    AND system.main.bool_or(internal) OVER (PARTITION BY system.main.lower(function_name)));
-- The view takes the fields of a CSV file by their places. If you point it at another file, name that here too.
INSERT INTO lakediff_problems
SELECT filename || ' has another header than when this script was printed; print it again'
FROM (SELECT filename, [c1, c2, c3, c4, c5] AS fields
      FROM read_csv('export.csv', auto_detect = false, header = false, delim = ';', quote = '"', escape = '"', strict_mode = true,
        compression = 'uncompressed', hive_partitioning = false,
        columns = {c1: 'VARCHAR', c2: 'VARCHAR', c3: 'VARCHAR', c4: 'VARCHAR', c5: 'VARCHAR'}) LIMIT 1)
GROUP BY filename
HAVING NOT bool_or(lakediff_header_names(fields) = lakediff_header_names(['id', 'status', 'amount', 'placed', 'paid']));
SET VARIABLE lakediff_checked = (SELECT error(message) FROM lakediff_problems LIMIT 1);

-- A key must name one row.
INSERT INTO lakediff_problems
SELECT concat('the left side repeats the key ', 'id=', coalesce(key0, 'NULL'), ' in ', copies, ' rows')
FROM (SELECT min(t.id) AS key0, count(*) AS copies FROM left_rows AS t
      GROUP BY coalesce(lakediff_plain_number(nullif(t.id, '')), 'text: ' || nullif(t.id, '')) HAVING count(*) > 1
        ORDER BY 1 LIMIT 1);
INSERT INTO lakediff_problems
SELECT concat('the right side repeats the key ', 'id=', coalesce(CAST(key0 AS VARCHAR), 'NULL'), ' in ', copies, ' rows')
FROM (SELECT min(t.id) AS key0, count(*) AS copies FROM right_rows AS t
      GROUP BY CAST(t.id AS VARCHAR) HAVING count(*) > 1 ORDER BY 1 LIMIT 1);
SET VARIABLE lakediff_checked = (SELECT error(message) FROM lakediff_problems LIMIT 1);

-- One join keeps only the rows that differ. All that follows comes from this table.
CREATE OR REPLACE TEMPORARY TABLE lakediff_differing_rows AS
SELECT * FROM (
  SELECT CASE WHEN l._found IS NULL THEN 'added' WHEN r._found IS NULL THEN 'removed' ELSE 'changed' END AS change,
         l.id AS old_id, l.status AS old_status, l.amount AS old_amount, l.placed AS old_placed,
         l.paid AS old_paid,
         r.id AS new_id, r.status AS new_status, r.amount AS new_amount, r.placed AS new_placed,
         r.paid AS new_paid,
         -- To leave a column out of the comparison, write false in place of its test.
         nullif(l.status, '') IS DISTINCT FROM nullif(r.status, '') AS differs_status,
         CASE WHEN lakediff_from_decimal_comma(trim(nullif(l.amount, ''), ' ')) = CAST(r.amount AS VARCHAR) THEN false
              WHEN coalesce(lakediff_plain_number(lakediff_from_decimal_comma(trim(nullif(l.amount, ''), ' '))),
                'text: ' || nullif(l.amount, '')) IS NOT DISTINCT FROM lakediff_plain_number(CAST(r.amount AS VARCHAR)) THEN false
              ELSE true END AS differs_amount,
         lakediff_unanimous([
                CASE WHEN lakediff_iso_time(nullif(l.placed, ''), ['%d/%m/%Y']) = CAST(r.placed AS VARCHAR) THEN false
                     WHEN coalesce(CAST(lakediff_text_nanos(lakediff_iso_time(nullif(l.placed, ''), ['%d/%m/%Y'])) AS VARCHAR),
                       'text: ' || nullif(l.placed, '')) IS NOT DISTINCT FROM CAST(
                       lakediff_since_1970(r.placed, r.placed - DATE '1970-01-01', epoch_ns(INTERVAL 1 DAY)) AS VARCHAR)
                       THEN false
                     ELSE true END,
                CASE WHEN lakediff_iso_time(nullif(l.placed, ''), ['%m/%d/%Y']) = CAST(r.placed AS VARCHAR) THEN false
                     WHEN coalesce(CAST(lakediff_text_nanos(lakediff_iso_time(nullif(l.placed, ''), ['%m/%d/%Y'])) AS VARCHAR),
                       'text: ' || nullif(l.placed, '')) IS NOT DISTINCT FROM CAST(
                       lakediff_since_1970(r.placed, r.placed - DATE '1970-01-01', epoch_ns(INTERVAL 1 DAY)) AS VARCHAR)
                       THEN false
                     ELSE true END],
                'placed may start with the day or the month') AS differs_placed,
         CASE WHEN CASE lower(nullif(l.paid, '')) WHEN 'ja' THEN 'true' WHEN 'nein' THEN 'false'
             ELSE nullif(l.paid, '') END = CAST(r.paid AS VARCHAR) THEN false
              WHEN coalesce(CAST(lakediff_boolean(CASE lower(nullif(l.paid, '')) WHEN 'ja' THEN 'true' WHEN 'nein' THEN 'false'
                      ELSE nullif(l.paid, '') END) AS VARCHAR), 'text: ' || nullif(l.paid, ''))
                IS NOT DISTINCT FROM CAST(r.paid AS VARCHAR) THEN false
              ELSE true END AS differs_paid
  FROM (SELECT *, true AS _found FROM left_rows) AS l
  FULL JOIN (SELECT *, true AS _found FROM right_rows) AS r
    ON coalesce(lakediff_plain_number(nullif(l.id, '')), 'text: ' || nullif(l.id, '')) IS NOT DISTINCT FROM CAST(r.id AS VARCHAR))
WHERE change <> 'changed' OR differs_status OR differs_amount OR differs_placed OR differs_paid;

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
    CASE WHEN differs_status
      THEN [lakediff_cell('status', 'status', 'changed', 'text', old_status, 'text', new_status)] END,
    CASE WHEN differs_amount
      THEN [lakediff_cell('amount', 'amount', 'changed', 'text', old_amount, 'word', CAST(new_amount AS VARCHAR))] END,
    CASE WHEN differs_placed
      THEN [lakediff_cell('placed', 'placed', 'changed', 'text', old_placed, 'word', CAST(new_placed AS VARCHAR))] END,
    CASE WHEN differs_paid
      THEN [lakediff_cell('paid', 'paid', 'changed', 'text', old_paid, 'json', CAST(new_paid AS VARCHAR))] END
  ]) AS cells
  FROM lakediff_differing_rows WHERE change = 'changed');

-- The results.
CREATE OR REPLACE TEMPORARY VIEW diff_schema AS
SELECT column_path, kind, nullif(old_type, '') AS old_type, nullif(new_type, '') AS new_type
FROM (VALUES ('', '', '', '')) AS t(column_path, kind, old_type, new_type) WHERE false;

CREATE OR REPLACE TEMPORARY VIEW diff_removed AS
SELECT old_id AS id, old_status AS status, old_amount AS amount, old_placed AS placed,
       old_paid AS paid
FROM lakediff_differing_rows WHERE change = 'removed';

CREATE OR REPLACE TEMPORARY VIEW diff_added AS
SELECT new_id AS id, new_status AS status, new_amount AS amount, new_placed AS placed,
       new_paid AS paid
FROM lakediff_differing_rows WHERE change = 'added';

CREATE OR REPLACE TEMPORARY VIEW diff_changed AS
SELECT struct_pack(id := new_id) AS key,
       struct_pack(id := old_id, status := old_status, amount := old_amount, placed := old_placed,
         paid := old_paid) AS old_row,
       struct_pack(id := new_id, status := new_status, amount := new_amount, placed := new_placed,
         paid := new_paid) AS new_row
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
