-- lakediff program, version 1, for DuckDB
--   left:    before.parquet
--   right:   after.parquet
--   options: --key id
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

-- The comparison is complete. The rest only explains it, and --summary leaves it out.
-- A finding reads as its path, message and detail, and holds for so many matches of a total.
CREATE OR REPLACE TEMPORARY TABLE diff_findings (
  path STRING, kind STRING, message STRING, detail STRING, matches BIGINT, total BIGINT, estimate BOOLEAN, flag STRING,
    segment STRING);

-- The largest power of ten that a number is a multiple of.
CREATE OR REPLACE TEMPORARY MACRO lakediff_decimal_unit(_text, _amount) AS CASE
  WHEN _amount IS NULL OR _amount = 0 THEN NULL
  WHEN contains(_text, 'e') THEN 0
  WHEN _amount <> trunc(_amount) THEN pow(10, -length(rtrim(split_part(_text, '.', 2), '0')))
  ELSE pow(10, length(regexp_extract(split_part(_text, '.', 1), '0*$'))) END;

-- One column's value in a row.
CREATE OR REPLACE TEMPORARY MACRO lakediff_dimension(_column, _path, _value) AS {column_name: _column, dimension: _path,
  value: _value};

-- Microseconds in the largest unit that suits them, as a tolerance spells it.
CREATE OR REPLACE TEMPORARY MACRO lakediff_duration_text(_x) AS CASE
  WHEN _x = 0 THEN '0'
  WHEN abs(_x) >= epoch_us(INTERVAL 1 DAY) AND _x % (epoch_us(INTERVAL 1 DAY) / 10) = 0
    THEN printf('%.12gd', _x / epoch_us(INTERVAL 1 DAY))
  WHEN abs(_x) >= epoch_us(INTERVAL 1 HOUR) AND _x % epoch_us(INTERVAL 15 MINUTES) = 0
    THEN printf('%.12gh', _x / epoch_us(INTERVAL 1 HOUR))
  WHEN _x % epoch_us(INTERVAL 1 MINUTE) = 0 THEN printf('%.12gmin', _x / epoch_us(INTERVAL 1 MINUTE))
  WHEN abs(_x) >= epoch_us(INTERVAL 1 SECOND) THEN printf('%.6f', _x / epoch_us(INTERVAL 1 SECOND)).rtrim('0').rtrim('.') || 's'
  WHEN abs(_x) >= 1000 THEN printf('%.12gms', _x / 1000) ELSE printf('%.12gus', _x) END;

-- Microseconds as a SQL interval.
CREATE OR REPLACE TEMPORARY MACRO lakediff_interval_text(_x) AS CASE
  WHEN _x % epoch_us(INTERVAL 1 DAY) = 0 THEN printf('INTERVAL %.0f DAY', _x / epoch_us(INTERVAL 1 DAY))
  WHEN _x % epoch_us(INTERVAL 1 HOUR) = 0 THEN printf('INTERVAL %.0f HOUR', _x / epoch_us(INTERVAL 1 HOUR))
  WHEN _x % epoch_us(INTERVAL 1 MINUTE) = 0 THEN printf('INTERVAL %.0f MINUTE', _x / epoch_us(INTERVAL 1 MINUTE))
  ELSE printf('INTERVAL ''%.0f microseconds''', _x) END;

-- Whether text, with an exponent after it, would compare equal to the other side's value.
CREATE OR REPLACE TEMPORARY MACRO lakediff_is_amount(_text, _exponent, _other, _holds) AS
  regexp_full_match(_text, '-?(0|[1-9]\d*)(\.\d+)?') AND CASE WHEN _holds IN ('text', 'csv') THEN _text || _exponent = _other
    ELSE _holds <> 'other' AND length(_text) < 16 AND TRY_CAST(_text || _exponent AS DOUBLE) = TRY_CAST(_other AS DOUBLE) END;

-- Whether text looks like a date or a time.
CREATE OR REPLACE TEMPORARY MACRO lakediff_is_instant(_text) AS _text LIKE '____-__-__%' OR _text LIKE '__:__:__%';

-- Whether a quotient is whole, and has at most 13 digits, past which a double cannot tell.
CREATE OR REPLACE TEMPORARY MACRO lakediff_is_multiple(_quotient, _error) AS
  abs(_quotient) < pow(10, 13) AND abs(_quotient - round(_quotient)) <= _error * abs(_quotient);

-- Whether the new value is the old one times a factor, perhaps rounded, and far nearer to that than to the old one.
-- A half has a margin for rounding, and the factor is right to eleven digits.
CREATE OR REPLACE TEMPORARY MACRO lakediff_is_product(_old, _factor, _new, _unit, _error) AS
  abs(_new - _old * _factor) < least(least(_unit, 1) * 0.5001 + (_error + 1e-11) * abs(_new), abs(_new - _old) * 0.5001);

-- The places in a JSON text, with their values. The parser rounds long numbers, so those are also taken as written.
CREATE OR REPLACE TEMPORARY MACRO lakediff_json_outline(_json) AS list_sort(regexp_extract_all(_json, '[\d.]{16,}'), 'ASC') || (
  SELECT list_sort(list(concat(fullkey, ' ', CASE
    WHEN type IN ('BIGINT', 'UBIGINT', 'DOUBLE') THEN CAST(CAST(atom AS DOUBLE) AS VARCHAR) ELSE concat(type, atom) END)), 'ASC')
  FROM json_tree(TRY_CAST(_json AS JSON)));

-- The microseconds since 1970 that a date or a time spells.
CREATE OR REPLACE TEMPORARY MACRO lakediff_micros_of(_text) AS
  CAST(epoch_us(TRY_CAST(CASE WHEN _text LIKE '__:%' THEN '1970-01-01 ' || _text ELSE _text END AS TIMESTAMP)) AS DOUBLE);

-- The finite number that a text spells. Digits and signs sort before a colon, and letters after it.
CREATE OR REPLACE TEMPORARY MACRO lakediff_number_of(_text) AS
  CASE WHEN _text < ':' AND _text <> '-Infinity' THEN TRY_CAST(_text AS DOUBLE) END;

-- A number to twelve digits.
CREATE OR REPLACE TEMPORARY MACRO lakediff_number_text(_x) AS printf('%.12g', _x);

-- Text as a SQL literal.
CREATE OR REPLACE TEMPORARY MACRO lakediff_sql_text(_text) AS '''' || replace(_text, '''', '''''') || '''';

-- A cell's value, told apart from NULL and from values of other types.
CREATE OR REPLACE TEMPORARY MACRO lakediff_quoted(_value, _class) AS
  coalesce(CASE WHEN _class = 'text' THEN lakediff_sql_text(_value) ELSE _value END, 'NULL');

-- Microseconds to the nearest day, hour or minute, if they make ten of those.
CREATE OR REPLACE TEMPORARY MACRO lakediff_rough_time(_x) AS CASE
  WHEN abs(_x) >= epoch_us(INTERVAL 10 DAYS) THEN round(_x / epoch_us(INTERVAL 1 DAY)) * epoch_us(INTERVAL 1 DAY)
  WHEN abs(_x) >= epoch_us(INTERVAL 10 HOURS) THEN round(_x / epoch_us(INTERVAL 1 HOUR)) * epoch_us(INTERVAL 1 HOUR)
  WHEN abs(_x) >= epoch_us(INTERVAL 10 MINUTES) THEN round(_x / epoch_us(INTERVAL 1 MINUTE)) * epoch_us(INTERVAL 1 MINUTE)
  ELSE _x END;

-- Text as one word for a POSIX shell. SQL is full of single quotes, so it reads best in double ones.
CREATE OR REPLACE TEMPORARY MACRO lakediff_shell_word(_text) AS
  CASE WHEN regexp_full_match(_text, '[\w.,=%+-]+') THEN _text
       WHEN contains(_text, '''') AND NOT contains(_text, '!') THEN '"' || regexp_replace(_text, '[$`"\\]', '\\\0', 'g') || '"'
       ELSE '''' || replace(_text, '''', '''\''''') || '''' END;

-- A number rounded to so many digits.
CREATE OR REPLACE TEMPORARY MACRO lakediff_significant(_x, _digits) AS TRY_CAST(printf('%.*e', _digits - 1, _x) AS DOUBLE);

-- Text with no white space at all.
CREATE OR REPLACE TEMPORARY MACRO lakediff_squeezed(_text) AS regexp_replace(_text, '[\s\x{a0}]+', '', 'g');

-- A number without the digits that are no larger than its error, which is kept above zero.
CREATE OR REPLACE TEMPORARY MACRO lakediff_tidy(_x, _error) AS round(_x,
  -TRY_CAST(ceil(log10(greatest(_error, 1e-300))) AS INTEGER));

-- The largest unit of time that a count of microseconds is a multiple of.
CREATE OR REPLACE TEMPORARY MACRO lakediff_time_unit(_micros) AS CAST(epoch_us(list_filter(
  [INTERVAL 1 DAY, INTERVAL 1 HOUR, INTERVAL 1 MINUTE, INTERVAL 1 SECOND, INTERVAL 1 MILLISECOND, INTERVAL 1 MICROSECOND],
  lambda _unit: _micros <> 0 AND _micros % epoch_us(_unit) = 0)[1]) AS DOUBLE);

-- The flag that sets a tolerance for a path.
CREATE OR REPLACE TEMPORARY MACRO lakediff_tolerance_flag(_path, _amount) AS '--tolerance '
  || lakediff_shell_word(_path || '=' || _amount);

-- Text without the spaces, tabs, line ends and no-break spaces around it.
CREATE OR REPLACE TEMPORARY MACRO lakediff_trimmed(_text) AS trim(_text, ' ' || chr(9) || chr(10) || chr(13) || chr(160));

-- The changed cells.
CREATE OR REPLACE TEMPORARY VIEW lakediff_finding_cells AS
SELECT key, column_name, path, kind, old_class, old_value, new_class, new_value
FROM lakediff_changed_cells;

-- The most changed paths.
CREATE OR REPLACE TEMPORARY TABLE lakediff_finding_paths AS
SELECT path, changes
FROM (SELECT path, count(*) AS changes, max(count(*)) OVER () AS most FROM lakediff_finding_cells GROUP BY path)
WHERE most >= 3 ORDER BY changes DESC, path LIMIT 100;

-- Some 500 changes at each. They only suggest what to count in all of them.
CREATE OR REPLACE TEMPORARY TABLE lakediff_finding_sample AS
SELECT *, row_number() OVER (ORDER BY path) AS cell FROM (
  SELECT *, new_amount - old_amount AS delta, greatest(abs(old_amount), abs(new_amount)) AS magnitude FROM (
    SELECT *,
           CASE WHEN old_class <> 'text' THEN CASE WHEN lakediff_is_instant(old_value) THEN lakediff_micros_of(old_value)
               ELSE lakediff_number_of(old_value) END END AS old_amount,
           CASE WHEN new_class <> 'text' THEN CASE WHEN lakediff_is_instant(new_value) THEN lakediff_micros_of(new_value)
               ELSE lakediff_number_of(new_value) END END AS new_amount
    FROM lakediff_finding_cells JOIN lakediff_finding_paths USING (path)
      WHERE hash(key, old_value) / pow(2, 64) <= 500 / changes));

-- What each path's values are like.
CREATE OR REPLACE TEMPORARY TABLE lakediff_finding_scales AS
SELECT path, count(*) AS tries, min(old_value) < max(old_value) AS varied,
       count_if(lakediff_squeezed(lower(upper(old_value))) = lakediff_squeezed(lower(upper(new_value)))) > 0 AS reads_alike,
       quantile_disc(CASE WHEN starts_with(old_value, new_value) THEN length(new_value) END, 0.5) AS width,
       count_if(delta IS NOT NULL AND lakediff_is_instant(new_value)) > 0 AS is_time,
       false AS is_float,
       1e-15 AS relative_error,
       relative_error * quantile_disc(magnitude, 0.5) AS usual_error,
       CASE WHEN is_float AND relative_error = 1e-15 THEN 0 ELSE 2 * relative_error END AS leeway,
       quantile_disc(own_unit, 0.25) AS unit,
       quantile_disc(CASE WHEN abs(delta) < own_unit THEN own_unit END, 0.25) AS step
FROM (SELECT *, CASE WHEN lakediff_is_instant(new_value) THEN lakediff_time_unit(new_amount)
    ELSE lakediff_decimal_unit(new_value, new_amount) END AS own_unit FROM lakediff_finding_sample)
GROUP BY path;

-- For each path, the likeliest constants, shifts and factors, going by the sample.
CREATE OR REPLACE TEMPORARY TABLE lakediff_finding_guesses AS
WITH sampled AS (
  SELECT *, CASE WHEN varied AND NOT is_time THEN nullif(new_amount / nullif(old_amount, 0), 0) END AS ratio
  FROM lakediff_finding_sample JOIN lakediff_finding_scales USING (path)
), ratios AS (
  SELECT path, quantile_disc(ratio, 0.5) AS ratio FROM sampled GROUP BY path
  UNION ALL
  SELECT path, ratio FROM (
    SELECT path, quantile_disc(ratio, 0.5) AS ratio,
      row_number() OVER (PARTITION BY path ORDER BY count(*) DESC, min(ratio)) AS turn
    FROM sampled WHERE ratio <> 1 GROUP BY path, sign(ratio), lakediff_significant(ln(abs(ratio)), 2) HAVING count(*) >= 3)
  WHERE turn <= 5
), factors AS (
  SELECT DISTINCT path, digits, inverse,
         CASE WHEN inverse THEN 1 / lakediff_significant(1 / ratio, digits) ELSE lakediff_significant(ratio, digits) END AS factor
  FROM ratios, (VALUES (2), (3), (4), (5), (6), (7), (12)) AS d(digits), (VALUES (false), (true)) AS i(inverse) WHERE ratio <> 0
), products AS (
  -- A change counts for the factor that fits the most.
  SELECT *, row_number() OVER (PARTITION BY path, cell ORDER BY fitting DESC, digits, inverse, factor) AS choice
  FROM (SELECT *, count(*) OVER (PARTITION BY path, factor, digits, inverse) AS fitting FROM sampled JOIN factors USING (path)
        WHERE factor <> 1 AND lakediff_is_product(old_amount, factor, new_amount, unit, relative_error))
), guesses AS (
  SELECT path, 'constant' AS pattern, count(*) AS hits, new_value AS constant,
    lakediff_quoted(new_value, max(new_class)) AS detail,
         CAST(NULL AS DOUBLE) AS amount, false AS inverse, false AS inexact
  FROM sampled WHERE varied AND new_value IS NOT NULL GROUP BY path, new_value
  HAVING min(old_value) < max(old_value) OR count(*) >= 0.9 * min(tries)
  UNION ALL
  SELECT path, 'shift', count(*), NULL, '', shift, false, count_if(abs(old_amount + shift - new_amount) > leeway * magnitude) > 0
  FROM (SELECT *, CASE WHEN is_time THEN delta ELSE lakediff_tidy(delta, usual_error) END AS shift FROM sampled)
  WHERE shift <> 0 AND isfinite(shift) GROUP BY path, shift
  UNION ALL
  SELECT path, 'factor', count(*), NULL, '', factor, inverse,
    count_if(abs(old_amount * factor - new_amount) > leeway * magnitude) > 0
  FROM products WHERE choice = 1 GROUP BY path, factor, inverse
)
SELECT *, concat(pattern, turn) AS name
FROM (SELECT *, row_number() OVER (PARTITION BY path, pattern ORDER BY hits DESC, amount, constant, inverse) AS turn FROM guesses)
WHERE turn <= 3 AND hits > 1;

-- The names of the patterns that each change fits.
CREATE OR REPLACE TEMPORARY TABLE lakediff_finding_fits AS
WITH guessed AS (
  SELECT path,
         max(CASE WHEN name = 'constant1' THEN constant END) AS constant1,
           max(CASE WHEN name = 'shift1' THEN amount END) AS shift1, max(CASE WHEN name = 'factor1' THEN amount END) AS factor1,
         max(CASE WHEN name = 'constant2' THEN constant END) AS constant2,
           max(CASE WHEN name = 'shift2' THEN amount END) AS shift2, max(CASE WHEN name = 'factor2' THEN amount END) AS factor2,
         max(CASE WHEN name = 'constant3' THEN constant END) AS constant3,
           max(CASE WHEN name = 'shift3' THEN amount END) AS shift3, max(CASE WHEN name = 'factor3' THEN amount END) AS factor3
  FROM lakediff_finding_guesses GROUP BY path
), cells AS (
  SELECT *,
         old_class = 'text' AND new_class = 'text' AND delta IS NULL AND old_value <> new_value AS is_text,
         CASE WHEN is_time THEN 0 ELSE relative_error * magnitude END AS slack,
         delta <> 0 AND lakediff_is_multiple(new_amount / nullif(step, 0), relative_error) AS is_round
  FROM (SELECT *, new_amount - old_amount AS delta, greatest(abs(old_amount), abs(new_amount)) AS magnitude FROM (
    SELECT *,
           CASE WHEN old_class <> 'text' THEN CASE WHEN lakediff_is_instant(old_value) THEN lakediff_micros_of(old_value)
               ELSE lakediff_number_of(old_value) END END AS old_amount,
           CASE WHEN new_class <> 'text' THEN CASE WHEN lakediff_is_instant(new_value) THEN lakediff_micros_of(new_value)
               ELSE lakediff_number_of(new_value) END END AS new_amount
    FROM lakediff_finding_cells))
  JOIN lakediff_finding_scales USING (path) LEFT JOIN guessed USING (path)
)
SELECT key, column_name, path, hash(old_value) AS old_hash, delta, slack, concat_ws(' ',
  CASE WHEN kind <> 'changed' THEN NULL WHEN new_value IS NULL THEN 'became_null' WHEN old_value IS NULL THEN 'was_null' END,
  CASE new_value WHEN constant1 THEN 'constant1' WHEN constant2 THEN 'constant2' WHEN constant3 THEN 'constant3' END,
  CASE WHEN kind = 'changed' AND (old_value IS NULL OR new_value IS NULL) AND coalesce(old_value, new_value) = ''
    THEN 'emptied' END,
  CASE WHEN reads_alike AND is_text THEN concat_ws(' ',
    CASE WHEN lower(upper(old_value)) = lower(upper(new_value)) THEN 'recased' END,
    CASE WHEN lakediff_trimmed(old_value) = lakediff_trimmed(new_value) THEN 'padded' END,
    CASE WHEN lakediff_squeezed(old_value) = lakediff_squeezed(new_value) THEN 'respaced' END,
    CASE WHEN lower(upper(lakediff_trimmed(old_value))) = lower(upper(lakediff_trimmed(new_value))) THEN 'restyled' END) END,
  CASE WHEN is_text AND starts_with(old_value, new_value) AND width > 0 AND length(new_value) = width THEN 'shortened' END,
  CASE WHEN abs(delta - shift1) <= least(slack, abs(shift1) / 100) THEN 'shift1'
       WHEN abs(delta - shift2) <= least(slack, abs(shift2) / 100) THEN 'shift2'
       WHEN abs(delta - shift3) <= least(slack, abs(shift3) / 100) THEN 'shift3' END,
  CASE WHEN is_round AND abs(delta) <= step / 2 + least(slack, step / 200) THEN 'rounded' END,
  CASE WHEN is_round AND abs(delta) < step - slack AND (delta < 0) = (is_time OR old_amount > 0) THEN 'truncated' END,
  CASE WHEN is_time AND delta = 0 AND length(replace(new_value, 'Z', '')) < length(replace(old_value, 'Z', ''))
    THEN 'lost_nanos' END,
  CASE WHEN factor1 <> 1 AND lakediff_is_product(old_amount, factor1, new_amount, unit, relative_error) THEN 'factor1'
       WHEN factor2 <> 1 AND lakediff_is_product(old_amount, factor2, new_amount, unit, relative_error) THEN 'factor2'
       WHEN factor3 <> 1 AND lakediff_is_product(old_amount, factor3, new_amount, unit, relative_error)
         THEN 'factor3' END) AS fits
FROM cells;

-- A change counts for the most common pattern that it fits, and the first 3 of those may be causes.
CREATE OR REPLACE TEMPORARY TABLE lakediff_finding_causes AS
WITH patterns(precedence, pattern, kind, message, flag) AS (VALUES
  (1, 'emptied', 'empty_as_null', 'empty text against NULL', '--empty-as-null'),
  (2, 'recased', 'letter_case', 'only the letter case differs', '--ignore-case'),
  (3, 'padded', 'white_space', 'only the white space around the text differs', '--trim'),
  (4, 'respaced', 'white_space', 'only the white space differs', ''),
  (5, 'restyled', 'letter_case', 'only letter case and white space differ', '--ignore-case --trim'),
  (12, 'shortened', 'truncation', 'cut to a length of', ''),
  (6, 'shift', 'offset', 'offset by', ''), (8, 'rounded', 'rounding', 'rounded to the nearest', ''),
  (9, 'truncated', 'truncation', 'truncated to a multiple of', ''),
  (10, 'lost_nanos', 'truncation', 'truncated to a multiple of', ''),
  (13, 'factor', 'factor', 'multiplied by', ''),
  (7, 'constant', 'constant', 'set to', ''), (14, 'became_null', 'became_null', 'became NULL', ''),
  (15, 'was_null', 'was_null', 'stopped being NULL', '')
), fitting AS (
  SELECT *, sum(cells) OVER (PARTITION BY path, name) AS support
  FROM (SELECT *, regexp_extract(fits, pattern || '[0-9]?', 0) AS name
        FROM (SELECT path, fits, count(*) AS cells FROM lakediff_finding_fits GROUP BY path, fits) JOIN patterns
          ON contains(fits, pattern))
), contested AS (
  -- The most common pattern takes its changes first, so that they lend no weight to another that fits them by chance.
  SELECT *, sum(if(name = leader OR NOT contains(fits, leader), cells, 0)) OVER (PARTITION BY path, name) AS weight
  FROM (SELECT *, first_value(name) OVER (PARTITION BY path ORDER BY support DESC, precedence, name) AS leader FROM fitting)
), chosen AS (
  SELECT *, sum(cells) OVER (PARTITION BY path, name) AS matches
  FROM (SELECT *, row_number() OVER (PARTITION BY path, fits ORDER BY weight DESC, precedence, name) AS choice FROM contested)
    WHERE choice = 1
)
SELECT path, fits, name, pattern, kind, message, flag, matches, changes, turn
FROM (SELECT *, dense_rank() OVER (PARTITION BY path ORDER BY matches DESC, precedence, name) AS turn FROM chosen)
JOIN lakediff_finding_paths USING (path)
WHERE turn <= 3 AND matches >= least(greatest(0.9 * changes, 3), greatest(0.02 * changes, 10));

-- The changes of each cause. One that fits two causes could mislead about where either holds.
CREATE OR REPLACE TEMPORARY VIEW lakediff_finding_cause_cells AS
SELECT key, column_name, path, turn, matches, old_hash FROM lakediff_finding_fits JOIN (
  SELECT a.path, a.fits, a.turn, a.matches FROM lakediff_finding_causes AS a
  JOIN lakediff_finding_causes AS b ON a.path = b.path AND contains(a.fits, b.name)
  GROUP BY 1, 2, 3, 4 HAVING count(DISTINCT b.turn) = 1) USING (path, fits);

-- A cause holds anywhere, until a segment is found for it.
CREATE OR REPLACE TEMPORARY TABLE lakediff_finding_places AS
SELECT DISTINCT path, turn, '' AS segment, '' AS guard, matches AS reach FROM lakediff_finding_causes;

-- The values of other columns that are common among the sampled changes, or among the added or removed rows.
CREATE OR REPLACE TEMPORARY TABLE lakediff_finding_values AS
WITH sampled AS (
  SELECT change, path, s.column_name, changes AS total,
    [lakediff_dimension('status', 'status', lakediff_sql_text(CAST(d.old_status AS STRING))),
    lakediff_dimension('placed', 'placed', lakediff_sql_text(CAST(d.old_placed AS STRING)))] AS pairs
  FROM lakediff_differing_rows AS d JOIN (SELECT DISTINCT path, column_name, changes, key FROM lakediff_finding_sample) AS s
    ON change = 'changed' AND s.key.id IS NOT DISTINCT FROM d.new_id
  UNION ALL
  SELECT change, '', NULL, removed, [lakediff_dimension('status', 'status', lakediff_sql_text(CAST(d.old_status AS STRING))),
    lakediff_dimension('placed', 'placed', lakediff_sql_text(CAST(d.old_placed AS STRING)))]
  FROM lakediff_differing_rows AS d, lakediff_row_counts
  WHERE change = 'removed' AND hash(d.old_id) / pow(2, 64) <= 500 / greatest(removed, 1)
  UNION ALL
  SELECT change, '', NULL, added, [lakediff_dimension('status', 'status', lakediff_sql_text(CAST(d.new_status AS STRING))),
    lakediff_dimension('placed', 'placed', lakediff_sql_text(CAST(d.new_placed AS STRING)))]
  FROM lakediff_differing_rows AS d, lakediff_row_counts
  WHERE change = 'added' AND hash(d.new_id) / pow(2, 64) <= 500 / greatest(added, 1)
)
SELECT * FROM (
  SELECT change, path, total, pair.dimension, pair.value, count(*) AS hits,
         sum(count(*)) OVER (PARTITION BY change, path, pair.dimension) AS tries
  FROM (SELECT *, unnest(pairs) AS pair FROM sampled)
  WHERE total >= 10 AND pair.column_name IS DISTINCT FROM column_name
  GROUP BY change, path, total, pair.dimension, pair.value) AS v
WHERE hits >= 0.3 * tries;

SET VARIABLE lakediff_dimensions = (SELECT list(DISTINCT dimension) FROM (SELECT dimension FROM lakediff_finding_values));

-- The columns that a segment can name.
CREATE OR REPLACE TEMPORARY VIEW lakediff_finding_columns AS SELECT * FROM (VALUES
  ('id', 0, 'id', 'number'), ('status', 1, 'status', ''), ('amount', 2, 'amount', 'number'),
  ('placed', 3, 'placed', 'time')) AS t(dimension, place, reference, holds);

-- Their values in some 500 rows of each cause.
CREATE OR REPLACE TEMPORARY TABLE lakediff_finding_members AS
SELECT *, CASE holds WHEN 'number' THEN lakediff_number_of(replace(value, chr(39), ''))
  WHEN 'time' THEN lakediff_micros_of(replace(value, chr(39), '')) END AS position FROM (
  SELECT path, turn, id, pair.dimension, pair.value FROM (
    SELECT path, turn, column_name, hash(key) AS id,
      unnest([lakediff_dimension('id', 'id', CAST(d.old_id AS STRING)),
        lakediff_dimension('status', 'status', lakediff_sql_text(CAST(d.old_status AS STRING))),
        lakediff_dimension('amount', 'amount', CAST(d.old_amount AS STRING)),
        lakediff_dimension('placed', 'placed', lakediff_sql_text(CAST(d.old_placed AS STRING)))]) AS pair
    FROM (SELECT DISTINCT path, turn, column_name, key FROM lakediff_finding_cause_cells
          WHERE matches >= 10 AND hash(key) / pow(2, 64) <= 500 / matches) AS c
    JOIN lakediff_differing_rows AS d ON change = 'changed' AND c.key = struct_pack(id := new_id))
  WHERE pair.column_name <> column_name) JOIN lakediff_finding_columns USING (dimension);

-- What a cause's rows have in common in each column: a value, or else a range.
CREATE OR REPLACE TEMPORARY TABLE lakediff_finding_conditions AS
WITH by_value AS (
  SELECT path, turn, dimension, value, count(*) AS hits, min(position) AS position FROM lakediff_finding_members
    GROUP BY 1, 2, 3, 4
), conditions AS (
  SELECT path, turn, dimension, sum(hits) AS tries, max(hits) < 0.95 * sum(hits) AS is_range,
         min(position) AS low, max(position) AS high
  FROM by_value GROUP BY 1, 2, 3 HAVING max(hits) >= 0.95 * sum(hits) OR count(position) = count(*)
)
SELECT c.*, value FROM conditions AS c
LEFT JOIN by_value AS v ON v.path = c.path AND v.turn = c.turn AND v.dimension = c.dimension AND hits >= 0.95 * tries
WHERE tries >= 10;

SET VARIABLE lakediff_dimensions = (SELECT list(DISTINCT dimension)
  FROM (SELECT dimension FROM lakediff_finding_values UNION SELECT dimension FROM lakediff_finding_conditions));

-- Some 10,000 left rows tell how common those values are anyway.
CREATE OR REPLACE TEMPORARY TABLE lakediff_finding_usual AS
WITH size AS (SELECT left_rows AS rows_read FROM lakediff_row_counts),
sampled AS (
  SELECT hash(t.id) AS id, 1 AS weight, [lakediff_dimension('status', 'status',
      CASE WHEN list_contains(getvariable('lakediff_dimensions'), 'status') THEN lakediff_sql_text(CAST(t.status AS STRING)) END),
    lakediff_dimension('placed', 'placed', CASE WHEN list_contains(getvariable('lakediff_dimensions'), 'placed')
        THEN lakediff_sql_text(CAST(t.placed AS STRING)) END),
    lakediff_dimension('id', 'id', CASE WHEN list_contains(getvariable('lakediff_dimensions'), 'id')
        THEN CAST(t.id AS STRING) END),
    lakediff_dimension('amount', 'amount', CASE WHEN list_contains(getvariable('lakediff_dimensions'), 'amount')
        THEN CAST(t.amount AS STRING) END)] AS pairs
  FROM left_rows AS t
  WHERE getvariable('lakediff_dimensions') IS NOT NULL
    AND hash(t.id) / pow(2, 64) <= 10000 / (SELECT greatest(rows_read, 1) FROM size)
  UNION ALL
  SELECT hash(d.old_id), -1, [lakediff_dimension('status', 'status', lakediff_sql_text(CAST(d.old_status AS STRING))),
    lakediff_dimension('placed', 'placed', lakediff_sql_text(CAST(d.old_placed AS STRING))),
    lakediff_dimension('id', 'id', CAST(d.old_id AS STRING)),
    lakediff_dimension('amount', 'amount', CAST(d.old_amount AS STRING))]
  FROM lakediff_differing_rows AS d
  WHERE change = 'removed' AND hash(d.old_id) / pow(2, 64) <= 10000 / (SELECT greatest(rows_read, 1) FROM size)
)
SELECT id, weight, pair.dimension, pair.value FROM (SELECT id, weight, unnest(pairs) AS pair FROM sampled)
WHERE list_contains(getvariable('lakediff_dimensions'), pair.dimension);

-- A cause's segment is the one or two conditions that the fewest other rows meet.
CREATE OR REPLACE TEMPORARY TABLE lakediff_finding_segments AS
WITH usual AS (
  SELECT *, CASE holds WHEN 'number' THEN lakediff_number_of(replace(value, chr(39), ''))
    WHEN 'time' THEN lakediff_micros_of(replace(value, chr(39), '')) END AS position
    FROM lakediff_finding_usual JOIN lakediff_finding_columns USING (dimension)
), narrow AS (
  SELECT c.path, c.turn, c.dimension, tries, is_range, low, high, c.value, sum(weight) AS seen_of
  FROM lakediff_finding_conditions AS c JOIN usual AS v ON c.dimension = v.dimension GROUP BY 1, 2, 3, 4, 5, 6, 7, 8
  HAVING sum(if(c.dimension = v.dimension AND if(is_range, position BETWEEN low AND high, v.value IS NOT DISTINCT FROM c.value),
      weight, 0)) <= 0.8 * sum(weight)
), inside AS (
  SELECT c.path, c.turn, c.dimension, id, weight
    FROM narrow AS c JOIN usual AS v ON c.dimension = v.dimension
    AND if(is_range, position BETWEEN low AND high, v.value IS NOT DISTINCT FROM c.value)
), seen AS (
  SELECT a.path, a.turn, a.dimension AS one, b.dimension AS other, sum(a.weight) AS seen
  FROM inside AS a JOIN inside AS b USING (path, turn, id, weight) WHERE a.dimension <= b.dimension GROUP BY 1, 2, 3, 4
), candidates AS (
  SELECT *, (coalesce(seen, 0) + 0.5) / (seen_of + 1) AS share
  FROM (SELECT a.path, a.turn, a.dimension AS one, b.dimension AS other, a.seen_of,
               -- Each condition must narrow the rows by more than chance would. A value is preferred to a range.
               greatest(0.25, 20 / a.tries) * if(a.dimension = b.dimension, 1, 2) + if(a.is_range, 0.05, 0) + if(b.is_range, 0.05,
                 0) AS price
        FROM narrow AS a JOIN narrow AS b USING (path, turn) WHERE a.dimension <= b.dimension)
  LEFT JOIN seen USING (path, turn, one, other)
)
SELECT c.*, share
FROM (SELECT *, row_number() OVER (PARTITION BY path, turn ORDER BY ln(share) + price, one, other) AS choice
      FROM candidates WHERE ln(share) + price < 0) AS s
JOIN lakediff_finding_conditions AS c ON c.path = s.path AND c.turn = s.turn AND c.dimension IN (one, other) WHERE choice = 1;

-- Each cause's segment as SQL, and the guard for a flag that changes only the cause's own rows. The reach is how many
-- rows the cause would change if all were in its segment.
CREATE OR REPLACE TEMPORARY TABLE lakediff_finding_places AS
WITH causes AS (SELECT DISTINCT path, turn, matches FROM lakediff_finding_causes), ends AS (
  -- A range runs from the first to the last of all the cause's rows, not only of the sampled ones.
  SELECT path, turn, dimension, min_by(value, position) AS first_value, max_by(value, position) AS last_value
  FROM (SELECT *, CASE holds WHEN 'number' THEN lakediff_number_of(replace(value, chr(39), ''))
      WHEN 'time' THEN lakediff_micros_of(replace(value, chr(39), '')) END AS position FROM (
    SELECT path, turn, dimension, pair.value FROM (
      SELECT path, turn, dimension, unnest([lakediff_dimension('id', 'id', CAST(d.old_id AS STRING)),
        lakediff_dimension('status', 'status', lakediff_sql_text(CAST(d.old_status AS STRING))),
        lakediff_dimension('amount', 'amount', CAST(d.old_amount AS STRING)),
        lakediff_dimension('placed', 'placed', lakediff_sql_text(CAST(d.old_placed AS STRING)))]) AS pair
      FROM (SELECT path, turn, dimension, key
            FROM lakediff_finding_segments JOIN lakediff_finding_cause_cells USING (path, turn) WHERE is_range) AS c
      JOIN lakediff_differing_rows AS d ON change = 'changed' AND c.key = struct_pack(id := new_id))
    WHERE pair.dimension = dimension) JOIN lakediff_finding_columns USING (dimension))
  GROUP BY 1, 2, 3
), segments AS (
  SELECT path, turn, min(share) AS share, count(*) AS size,
         concat_ws(' AND ', min_by(test, place), nullif(max_by(test, place), min_by(test, place))) AS segment
  FROM (SELECT *, reference || CASE WHEN is_range THEN concat(' BETWEEN ', first_value, ' AND ', last_value)
                                    ELSE coalesce(' = ' || value, ' IS NULL') END AS test
        FROM lakediff_finding_segments JOIN lakediff_finding_columns USING (dimension) LEFT JOIN ends USING (path, turn,
          dimension))
  GROUP BY path, turn
), met AS (
  SELECT c.path, c.turn, v.turn AS other, count_if(
    c.dimension = v.dimension AND if(is_range, position BETWEEN low AND high, v.value IS NOT DISTINCT FROM c.value)) AS conditions
  FROM lakediff_finding_segments AS c JOIN lakediff_finding_members AS v ON v.path = c.path AND v.dimension = c.dimension
    GROUP BY 1, 2, 3, id
), overlaps_with AS (
  -- The share of the other cause's rows that lie in this one's segment.
  SELECT path, turn, other, avg(if(conditions = size, 1, 0)) AS overlap FROM met JOIN segments USING (path, turn) GROUP BY 1, 2, 3
), yielded AS (
  SELECT a.path, a.turn, concat('(', segment, ') IS NOT TRUE') AS outside, b.matches * coalesce(mine.overlap, 1) AS taken
  FROM causes AS a JOIN (SELECT * FROM causes JOIN segments USING (path, turn)) AS b ON b.path = a.path AND b.turn <> a.turn
  JOIN overlaps_with AS theirs ON theirs.path = a.path AND theirs.turn = b.turn AND theirs.other = a.turn
  LEFT JOIN overlaps_with AS mine ON mine.path = a.path AND mine.turn = a.turn AND mine.other = b.turn
  WHERE coalesce(mine.overlap, 1) > 0 AND theirs.overlap < 0.02
)
SELECT path, turn, coalesce(segment, '') AS segment,
  concat_ws(' AND ', segment, min(outside), nullif(max(outside), min(outside))) AS guard,
       (matches + coalesce(sum(taken), 0)) / coalesce(share, 1) AS reach
FROM causes LEFT JOIN segments USING (path, turn) LEFT JOIN yielded USING (path, turn)
  GROUP BY path, turn, segment, matches, share;

-- A cause is named if it explains nine changes in ten, or has a segment. Otherwise chance could have made it, unless it holds
-- for many different values, and for a large share alone or with the others.
INSERT INTO diff_findings
WITH variety AS (
  SELECT path, turn, count(DISTINCT old_hash) AS old_values FROM lakediff_finding_cause_cells
  WHERE hash(key) / pow(2, 64) <= 500 / matches GROUP BY path, turn
), named AS (
  SELECT * FROM (
    SELECT *, sum(matches) OVER (PARTITION BY path) AS together, kind IN ('became_null', 'was_null') AS is_null
    FROM (SELECT DISTINCT path, turn, name, pattern, kind, message, flag, matches, changes FROM lakediff_finding_causes)
    JOIN lakediff_finding_places USING (path, turn) LEFT JOIN variety USING (path, turn))
  WHERE matches >= 0.9 * changes OR segment <> '' OR is_null
     OR old_values >= 10 AND (matches >= 0.3 * changes OR together >= 0.9 * changes)
), causes AS (
  SELECT *,
         CASE WHEN pattern IN ('rounded', 'truncated') THEN step WHEN pattern = 'lost_nanos' THEN 1
              WHEN inverse THEN 1 / amount ELSE amount END AS size,
         -- A float can miss the round amount by a little, so its tolerance has a margin.
         CASE pattern WHEN 'rounded' THEN step / 2 WHEN 'truncated' THEN step
           WHEN 'lost_nanos' THEN 1 END * if(is_float, 1.01, 1) AS tolerance
  FROM named JOIN lakediff_finding_scales USING (path)
  LEFT JOIN (SELECT path, name, detail, amount, inverse, inexact FROM lakediff_finding_guesses) USING (path, name)
), formulas AS (
  -- A factor or a shift gets the expression that does the same, unless that would change many rows that are equal now.
  SELECT path, turn, reference, guard, rounds, unit, if(keeps_type AND NOT rounds AND NOT inverse, '', type) AS type,
         concat(operand, CASE WHEN inverse THEN ' / ' WHEN pattern = 'factor' THEN ' * ' WHEN size < 0 THEN ' - ' ELSE ' + ' END,
                CASE WHEN is_time THEN lakediff_interval_text(abs(size))
                  ELSE lakediff_number_text(if(pattern = 'shift', abs(size), size)) END) AS formula
  FROM (SELECT *, inexact AND NOT is_time AND unit >= 1e-9 AS rounds FROM causes) JOIN (VALUES
    ('amount', 'amount', 'amount', 'DECIMAL(10,2)', false),
    ('placed', 'placed', 'placed', 'DATE', false)) AS t(path, reference, operand, type, keeps_type) USING (path)
  WHERE pattern IN ('shift', 'factor') AND reach >= 0.8 * (SELECT left_rows - removed FROM lakediff_row_counts)
), settings AS (
  SELECT path, turn, '--set-left ' || lakediff_shell_word(concat(path, '=',
           if(guard = '', formula, concat('CASE WHEN ', guard, ' THEN ', formula, ' ELSE ', reference, ' END')))) AS setting
  FROM (SELECT path, turn, reference, guard, if(type = '', formula, concat('CAST(', formula, ' AS ', type, ')')) AS formula
        FROM (SELECT path, turn, reference, guard, type,
                     if(rounds, concat('round(', formula, ', ', CAST(round(-log10(least(unit, 1))) AS INTEGER), ')'),
                       formula) AS formula
              FROM formulas))
), counts AS (
  SELECT * FROM (
    SELECT path, count_if(contains(fits, 'became_null')) AS became_null, count_if(contains(fits, 'was_null')) AS was_null,
           count_if(contains(fits, 'shift1')) AS shifted, count(delta) AS amounts, min(delta) AS least_delta,
             max(delta) AS most_delta,
           min_by(slack, delta) AS least_slack, max_by(slack, delta) AS most_slack
    FROM lakediff_finding_fits GROUP BY path)
  JOIN lakediff_finding_paths USING (path) JOIN lakediff_finding_scales USING (path)
)
SELECT path, 'changes', 'changed', '', changes, (SELECT left_rows - removed FROM lakediff_row_counts), false, '', ''
  FROM lakediff_finding_paths
UNION ALL
SELECT path, if(is_time AND kind = 'offset', 'time_shift', kind),
       CASE WHEN inverse THEN 'divided by' WHEN is_time AND kind = 'offset' THEN 'moved by' ELSE message END,
       CASE pattern WHEN 'constant' THEN detail WHEN 'shortened' THEN CAST(width AS STRING)
            ELSE coalesce(if(pattern = 'shift' AND size > 0, '+', '') || CASE WHEN is_time THEN lakediff_duration_text(size)
                ELSE lakediff_number_text(size) END, '') END,
       matches, changes, false,
       coalesce(setting, lakediff_tolerance_flag(path,
           CASE WHEN is_time THEN lakediff_duration_text(tolerance) ELSE lakediff_number_text(tolerance) END), flag), segment
FROM causes LEFT JOIN settings USING (path, turn) WHERE NOT is_null
UNION ALL
SELECT path, 'unexplained', 'left unexplained', '', changes - sum(matches), changes, false, '', '' FROM named
GROUP BY path, changes HAVING sum(matches) < changes AND count_if(NOT is_null OR segment <> '') > 0
UNION ALL
SELECT c.path, 'became_null', 'became NULL', '', became_null, c.changes, false, '', coalesce(segment, '')
FROM counts AS c LEFT JOIN named AS n ON n.path = c.path AND kind = 'became_null' AND matches = became_null WHERE became_null > 0
UNION ALL
SELECT c.path, 'was_null', 'stopped being NULL', '', was_null, c.changes, false, '', coalesce(segment, '')
FROM counts AS c LEFT JOIN named AS n ON n.path = c.path AND kind = 'was_null' AND matches = was_null WHERE was_null > 0
UNION ALL
SELECT path, 'size', 'new minus old ranges over',
       concat(CASE WHEN is_time THEN lakediff_duration_text(least_delta) ELSE lakediff_number_text(least_delta) END, ' to ',
         CASE WHEN is_time THEN lakediff_duration_text(most_delta) ELSE lakediff_number_text(most_delta) END),
       amounts, changes, false, '', ''
-- Integers and decimals lose digits as doubles, so a range has only those that are sure.
FROM (SELECT path, is_time, amounts, changes,
        CASE WHEN is_time THEN lakediff_rough_time(least_delta)
          ELSE lakediff_significant(CASE WHEN is_float THEN least_delta ELSE lakediff_tidy(least_delta, least_slack) END,
            6) END AS least_delta,
        CASE WHEN is_time THEN lakediff_rough_time(most_delta)
          ELSE lakediff_significant(CASE WHEN is_float THEN most_delta ELSE lakediff_tidy(most_delta, most_slack) END,
            6) END AS most_delta
      FROM counts
      WHERE amounts >= 3 AND (least_delta <> 0 OR most_delta <> 0) AND shifted < changes
        AND isfinite(least_delta) AND isfinite(most_delta)
        AND (is_float OR abs(least_delta) >= 100 * least_slack AND abs(most_delta) >= 100 * most_slack));

-- The most common pairs of values. Masked values all look alike, and are left out.
INSERT INTO diff_findings
WITH common AS (
  SELECT path, old_value, new_value, min(changes) AS total, min(old_class) AS old_class, min(new_class) AS new_class,
         row_number() OVER (PARTITION BY path ORDER BY count(*) DESC, old_value, new_value) AS turn
  FROM lakediff_finding_sample WHERE kind = 'changed' AND old_value IS DISTINCT FROM new_value
  GROUP BY path, old_value, new_value HAVING count(*) >= greatest(2, least(min(changes), 500) / 50)
)
SELECT p.path, 'common_pair', 'often', concat(lakediff_quoted(p.old_value, p.old_class), ' → ',
  lakediff_quoted(p.new_value, p.new_class)),
       count(*), total, false, '', ''
FROM common AS p JOIN lakediff_finding_cells AS c ON c.path = p.path AND c.kind = 'changed'
  AND c.old_value IS NOT DISTINCT FROM p.old_value AND c.new_value IS NOT DISTINCT FROM p.new_value
WHERE turn <= 3 GROUP BY p.path, p.old_value, p.old_class, p.new_value, p.new_class, total;

-- A value that holds far more than its share of the differences is a finding, unless chance could well explain it:
-- the surprise is a log-likelihood ratio.
INSERT INTO diff_findings
WITH shares AS (
  SELECT change, path, total, v.dimension, v.value, hits, tries,
         sum(CASE WHEN u.value IS DISTINCT FROM v.value THEN 0 WHEN change = 'changed' THEN among_kept
             ELSE among_all END) AS seen,
         sum(CASE WHEN change = 'changed' THEN among_kept ELSE among_all END) AS seen_of
  FROM lakediff_finding_values AS v JOIN (
    SELECT dimension, value, count_if(weight = 1) AS among_all, sum(weight) AS among_kept
    FROM lakediff_finding_usual GROUP BY dimension, value) AS u ON u.dimension = v.dimension
  GROUP BY change, path, total, v.dimension, v.value, hits, tries HAVING count(*) <= least(1000, sum(among_all) / 5)
), compared AS (
  SELECT *, hits / tries AS share, true AS is_whole, (seen + 0.5) / (seen_of + 1) AS expected FROM shares
), ranked AS (
  SELECT *, row_number() OVER (PARTITION BY change, path ORDER BY surprise DESC, dimension, value) AS turn
  FROM (SELECT *, hits * ln(share / expected) + (tries - hits) * ln(greatest(1 - share, 1e-9) / (1 - expected)) AS surprise
        FROM compared WHERE share >= 3 * expected OR share >= 0.95 AND expected <= 0.65)
  WHERE surprise >= 15
)
SELECT path, 'concentration',
       concat(CASE WHEN change = 'changed' THEN '' ELSE change || ' rows are ' END, 'concentrated in ',
              CASE WHEN expected < 0.01 THEN 'under 1' ELSE concat('the ', CAST(round(100 * expected) AS INTEGER)) END,
              CASE WHEN is_whole THEN '% of the left rows where' ELSE '% of the left rows read where' END),
       concat(dimension, coalesce(' = ' || value, ' IS NULL')), round(share * total), total, true, '', ''
FROM ranked WHERE turn = 1;

-- Changes that are only in how a value is written, with the flag that removes them.
INSERT INTO diff_findings
WITH columns_held(path, reference, old_holds, new_holds) AS (VALUES
  ('status', 'status', 'text', 'text')
), cells AS (
  SELECT * FROM lakediff_finding_cells JOIN lakediff_finding_paths USING (path) JOIN columns_held USING (path)
), sided AS (
  -- Each cell as seen from either side.
  SELECT path, reference, changes, '-left' AS side, old_holds AS holds, old_value AS own, new_holds AS other_holds,
    new_value AS other
  FROM cells
  UNION ALL SELECT path, reference, changes, '-right', new_holds, new_value, old_holds, old_value FROM cells
), remedies AS (
  SELECT path, changes, 'null_marker' AS kind, 'NULL against' AS message, lakediff_sql_text(own) AS detail,
         CASE WHEN other_holds = 'text' THEN '' ELSE side END AS side,
         CASE WHEN holds = 'text' THEN concat('nullif(', reference, ', ', lakediff_sql_text(own), ')') END AS expression
  FROM sided WHERE (holds = 'text' AND other IS NULL OR holds = 'csv' AND coalesce(other, '') = '')
    AND own IN ('\N', 'NULL', 'null', 'NA', 'N/A', '#N/A', 'None', 'NaN', 'nan')
  UNION ALL
  SELECT path, changes, 'unit_sign', 'equal without the sign', sign, side,
         CASE WHEN is_fraction THEN concat('replace(', reference, ', ', lakediff_sql_text('%'), ', ', lakediff_sql_text('e-2'),
             ')')
              ELSE concat('translate(', reference, ', ', lakediff_sql_text(marks), ', ', lakediff_sql_text(kept), ')') END
  FROM (SELECT *, sign = '%' AND lakediff_is_amount(replace(own, '%', ''), 'e-2', other, other_holds) AS is_fraction,
               CASE WHEN has_decimal_comma THEN concat(',', sign, '. ') ELSE sign || ', ' END AS marks,
               CASE WHEN has_decimal_comma THEN '.' ELSE '' END AS kept
        -- A comma that cannot be between thousands is the column's decimal mark.
        FROM (SELECT *, bool_or(regexp_extract(own, '[.].*,|^[^0-9]*0,|,([0-9]{1,2}|[0-9]{4,})[^0-9,]*$', 0) <> '')
                          OVER (PARTITION BY path, side) AS has_decimal_comma
              FROM (SELECT *, regexp_extract(own, '[$€£¥₹%]', 0) AS sign FROM sided WHERE holds IN ('text', 'csv'))
              WHERE sign <> ''))
  WHERE is_fraction OR lakediff_is_amount(translate(own, marks, kept), '', other, other_holds)
    AND NOT (has_decimal_comma AND regexp_extract(own, '[.][0-9]{0,2}([^0-9]|$)', 0) <> '')
  UNION ALL
  SELECT path, changes, 'json', 'equal as JSON', '', '',
    printf('coalesce(TRY_CAST(%s AS JSON), to_json(%s))', reference, reference)
  FROM (FROM cells WHERE old_holds IN ('text', 'csv') AND new_holds IN ('text', 'csv') AND regexp_matches(old_value, '^\s*[[{]')
          AND json_valid(old_value) AND json_valid(new_value))
  WHERE lakediff_json_outline(old_value) = lakediff_json_outline(new_value)
)
SELECT path, kind, message, detail, count(*), changes, false,
       CASE WHEN expression IS NULL THEN '--null ' || lakediff_shell_word(substr(detail, 2, length(detail) - 2))
            ELSE concat('--set', side, ' ', lakediff_shell_word(path || '=' || expression)) END, ''
FROM (SELECT path, changes, kind, message, detail, expression, CASE WHEN expression IS NOT NULL THEN side END AS side
  FROM remedies)
GROUP BY path, changes, kind, message, detail, side, expression
HAVING count(*) >= least(3, changes / 2);

RESET disabled_optimizers;
SELECT * FROM diff_summary;
