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

-- Whether a plain number is a float's exact value, to the last of its up to 1,074 places.
CREATE OR REPLACE TEMPORARY MACRO lakediff_is_exactly(_float, _plain) AS
  CASE WHEN TRY_CAST(_plain AS DOUBLE) = CAST(_float AS DOUBLE)
       THEN rtrim(rtrim(printf('%.1074f', CAST(_float AS DOUBLE)), '0'), '.') = _plain END;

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

-- A timestamp in ISO 8601.
CREATE OR REPLACE TEMPORARY MACRO lakediff_timestamp_text(_x) AS replace(replace(CAST(_x AS VARCHAR), ' ', 'T'), 'T(BC)',
  ' (BC)');

-- A file's statistics can be wrong, so DuckDB must not reason from them.
SET disabled_optimizers = 'statistics_propagation,join_filter_pushdown,late_materialization';

-- With a problem there is no summary, even in a shell that goes on after an error.
CREATE OR REPLACE TEMPORARY TABLE lakediff_problems (message VARCHAR);

-- The script is right only for the columns that it was printed for, and with DuckDB's own functions.
INSERT INTO lakediff_problems
SELECT lakediff_column_problem('left_rows', column_name, column_type, was) AS message
FROM (DESCRIBE left_rows)
FULL JOIN (VALUES ('id', 'INTEGER'), ('qty', 'BIGINT'), ('price', 'DOUBLE'), ('day', 'DATE'), ('paid', 'BOOLEAN'),
  ('photo', 'BLOB'), ('sent', 'TIMESTAMP')) AS printed(column_name, was) USING (column_name)
WHERE message IS NOT NULL;
INSERT INTO lakediff_problems
SELECT lakediff_column_problem('right_rows', column_name, column_type, was) AS message
FROM (DESCRIBE right_rows)
FULL JOIN (VALUES ('id', 'BIGINT'), ('qty', 'DOUBLE'), ('price', 'VARCHAR'), ('day', 'TIMESTAMP'),
  ('paid', 'VARCHAR'), ('photo', 'VARCHAR'), ('sent', 'VARCHAR')) AS printed(column_name, was) USING (column_name)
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
FROM (SELECT min(t.id) AS key0, count(*) AS copies FROM left_rows AS t
      GROUP BY CAST(t.id AS BIGINT) HAVING count(*) > 1 ORDER BY 1 LIMIT 1);
INSERT INTO lakediff_problems
SELECT concat('the right side repeats the key ', 'id=', coalesce(CAST(key0 AS VARCHAR), 'NULL'), ' in ', copies, ' rows')
FROM (SELECT min(t.id) AS key0, count(*) AS copies FROM right_rows AS t
      GROUP BY t.id HAVING count(*) > 1 ORDER BY 1 LIMIT 1);
SET VARIABLE lakediff_checked = (SELECT error(message) FROM lakediff_problems LIMIT 1);

-- One join keeps only the rows that differ. All that follows comes from this table.
CREATE OR REPLACE TEMPORARY TABLE lakediff_differing_rows AS
SELECT * FROM (
  SELECT CASE WHEN l._found IS NULL THEN 'added' WHEN r._found IS NULL THEN 'removed' ELSE 'changed' END AS change,
         l.id AS old_id, l.qty AS old_qty, l.price AS old_price, l.day AS old_day,
         l.paid AS old_paid, l.photo AS old_photo, l.sent AS old_sent,
         r.id AS new_id, r.qty AS new_qty, r.price AS new_price, r.day AS new_day,
         r.paid AS new_paid, r.photo AS new_photo, r.sent AS new_sent,
         -- To leave a column out of the comparison, write false in place of its test.
         CASE WHEN CAST(l.qty AS VARCHAR) = CAST(r.qty AS VARCHAR) THEN false
              WHEN CAST(l.qty AS VARCHAR) IS NOT DISTINCT FROM lakediff_plain_number(CAST(r.qty AS VARCHAR)) THEN false
              WHEN lakediff_is_exactly(r.qty, CAST(l.qty AS VARCHAR)) THEN false
              ELSE true END AS differs_qty,
         CASE WHEN CAST(l.price AS VARCHAR) = r.price THEN false
              WHEN lakediff_plain_number(CAST(l.price AS VARCHAR))
                IS NOT DISTINCT FROM coalesce(lakediff_plain_number(r.price), 'text: ' || r.price) THEN false
              WHEN lakediff_is_exactly(l.price, lakediff_plain_number(r.price)) THEN false
              ELSE true END AS differs_price,
         lakediff_since_1970(l.day, l.day - DATE '1970-01-01', epoch_ns(INTERVAL 1 DAY))
           IS DISTINCT FROM lakediff_since_1970(r.day, epoch_us(r.day), 1000) AS differs_day,
         CASE WHEN CAST(l.paid AS VARCHAR) = r.paid THEN false
              WHEN CAST(l.paid AS VARCHAR) IS NOT DISTINCT FROM coalesce(
                CAST(CASE lower(r.paid) WHEN 'true' THEN true WHEN 'false' THEN false END AS VARCHAR), 'text: ' || r.paid)
                THEN false
              ELSE true END AS differs_paid,
         CASE WHEN l.photo IS NOT DISTINCT FROM encode(r.photo) THEN false
              WHEN '0x' || hex(l.photo) = r.photo THEN false
              ELSE true END AS differs_photo,
         CASE WHEN CAST(l.sent AS VARCHAR) = r.sent THEN false
              WHEN CAST(lakediff_since_1970(l.sent, epoch_us(l.sent), 1000) AS VARCHAR)
                IS NOT DISTINCT FROM coalesce(CAST(lakediff_text_nanos(r.sent) AS VARCHAR), 'text: ' || r.sent) THEN false
              ELSE true END AS differs_sent
  FROM (SELECT *, true AS _found FROM left_rows) AS l
  FULL JOIN (SELECT *, true AS _found FROM right_rows) AS r
    ON CAST(l.id AS BIGINT) IS NOT DISTINCT FROM r.id)
WHERE change <> 'changed' OR differs_qty OR differs_price OR differs_day OR differs_paid OR differs_photo OR differs_sent;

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
    CASE WHEN differs_qty
      THEN [lakediff_cell('qty', 'qty', 'changed', 'number', CAST(old_qty AS VARCHAR), 'number',
          lakediff_float_text(CAST(new_qty AS DOUBLE)))] END,
    CASE WHEN differs_price
      THEN [lakediff_cell('price', 'price', 'changed', 'number', lakediff_float_text(CAST(old_price AS DOUBLE)), 'text',
          new_price)] END,
    CASE WHEN differs_day
      THEN [lakediff_cell('day', 'day', 'changed', 'word', CAST(old_day AS VARCHAR), 'word',
          lakediff_timestamp_text(new_day))] END,
    CASE WHEN differs_paid
      THEN [lakediff_cell('paid', 'paid', 'changed', 'json', CAST(old_paid AS VARCHAR), 'text', new_paid)] END,
    CASE WHEN differs_photo
      THEN [lakediff_cell('photo', 'photo', 'changed', 'word', ('0x' || hex(old_photo)), 'text', new_photo)] END,
    CASE WHEN differs_sent
      THEN [lakediff_cell('sent', 'sent', 'changed', 'word', lakediff_timestamp_text(old_sent), 'text', new_sent)] END
  ]) AS cells
  FROM lakediff_differing_rows WHERE change = 'changed');

-- The results.
CREATE OR REPLACE TEMPORARY VIEW diff_schema AS
SELECT column_path, kind, nullif(old_type, '') AS old_type, nullif(new_type, '') AS new_type
FROM (VALUES
  ('id', 'type_changed', 'INTEGER', 'BIGINT'),
  ('qty', 'type_changed', 'BIGINT', 'DOUBLE'),
  ('price', 'type_changed', 'DOUBLE', 'VARCHAR'),
  ('day', 'type_changed', 'DATE', 'TIMESTAMP'),
  ('paid', 'type_changed', 'BOOLEAN', 'VARCHAR'),
  ('photo', 'type_changed', 'BLOB', 'VARCHAR'),
  ('sent', 'type_changed', 'TIMESTAMP', 'VARCHAR')) AS t(column_path, kind, old_type, new_type);

CREATE OR REPLACE TEMPORARY VIEW diff_removed AS
SELECT old_id AS id, old_qty AS qty, old_price AS price, old_day AS day, old_paid AS paid,
       old_photo AS photo, old_sent AS sent
FROM lakediff_differing_rows WHERE change = 'removed';

CREATE OR REPLACE TEMPORARY VIEW diff_added AS
SELECT new_id AS id, new_qty AS qty, new_price AS price, new_day AS day, new_paid AS paid,
       new_photo AS photo, new_sent AS sent
FROM lakediff_differing_rows WHERE change = 'added';

CREATE OR REPLACE TEMPORARY VIEW diff_changed AS
SELECT struct_pack(id := new_id) AS key,
       struct_pack(id := old_id, qty := old_qty, price := old_price, day := old_day, paid := old_paid,
         photo := old_photo, sent := old_sent) AS old_row,
       struct_pack(id := new_id, qty := new_qty, price := new_price, day := new_day, paid := new_paid,
         photo := new_photo, sent := new_sent) AS new_row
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
