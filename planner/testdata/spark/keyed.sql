-- lakediff program, version 1, for Spark 4
--   left:    before.parquet
--   right:   after.parquet
--   options: --key id
--
-- It leaves diff_summary, diff_schema, diff_columns, diff_added, diff_removed, diff_changed and diff_cells.
-- What the differences have in common is in diff_findings.
-- To compare other data with the same columns and types, change only left_rows and right_rows.

-- Exact reading, casts and arithmetic, whatever the server's defaults. A time that names no zone is UTC.
SET spark.sql.ansi.enabled = true;
SET spark.sql.caseSensitive = false;
SET spark.sql.session.timeZone = UTC;
SET spark.sql.decimalOperations.allowPrecisionLoss = false;
SET spark.sql.inMemoryColumnarStorage.partitionPruning = false;
SET spark.sql.parquet.filterPushdown = false;
SET spark.sql.parser.escapedStringLiterals = false;
SET spark.sql.variable.substitute = false;
SET spark.sql.parser.quotedRegexColumnNames = false;
SET spark.sql.legacy.exponentLiteralAsDecimal.enabled = false;
SET spark.sql.orderByOrdinal = true;
SET spark.sql.icu.caseMappings.enabled = true;
SET spark.sql.readSideCharPadding = true;
SET spark.sql.parquet.binaryAsString = false;
SET spark.sql.parquet.int96TimestampConversion = false;
SET spark.sql.parquet.inferTimestampNTZ.enabled = true;
SET spark.sql.parquet.datetimeRebaseModeInRead = CORRECTED;
SET spark.sql.parquet.int96RebaseModeInRead = CORRECTED;
SET spark.sql.parquet.aggregatePushdown = false;
SET spark.sql.files.ignoreCorruptFiles = false;
SET spark.sql.files.ignoreMissingFiles = false;
SET spark.sql.sources.partitionColumnTypeInference.enabled = false;
-- Each view is resolved once, so that it goes on matching what is cached for it, in no more partitions than it needs.
SET spark.sql.legacy.storeAnalyzedPlanForView = true;
SET spark.sql.optimizer.canChangeCachedPlanOutputPartitioning = true;
-- Sessions share the cache by query. With its own id, this run is never answered from another's.
DECLARE OR REPLACE VARIABLE lakediff_run_id STRING DEFAULT uuid();
-- WITH clauses are written out. Spark misses the cache of a view that keeps one, and can mix up those of two views.
SET spark.sql.legacy.inlineCTEInCommands = true;

-- Frees what an earlier run has cached. The cache outlives the session, so run this again when you are done.
CREATE OR REPLACE TEMPORARY VIEW lakediff_finding_places AS SELECT 1; DROP VIEW lakediff_finding_places;
CREATE OR REPLACE TEMPORARY VIEW lakediff_finding_segments AS SELECT 1; DROP VIEW lakediff_finding_segments;
CREATE OR REPLACE TEMPORARY VIEW lakediff_finding_usual AS SELECT 1; DROP VIEW lakediff_finding_usual;
CREATE OR REPLACE TEMPORARY VIEW lakediff_finding_values AS SELECT 1; DROP VIEW lakediff_finding_values;
CREATE OR REPLACE TEMPORARY VIEW lakediff_finding_conditions AS SELECT 1; DROP VIEW lakediff_finding_conditions;
CREATE OR REPLACE TEMPORARY VIEW lakediff_finding_members AS SELECT 1; DROP VIEW lakediff_finding_members;
CREATE OR REPLACE TEMPORARY VIEW lakediff_finding_causes AS SELECT 1; DROP VIEW lakediff_finding_causes;
CREATE OR REPLACE TEMPORARY VIEW lakediff_finding_fits AS SELECT 1; DROP VIEW lakediff_finding_fits;
CREATE OR REPLACE TEMPORARY VIEW lakediff_finding_guesses AS SELECT 1; DROP VIEW lakediff_finding_guesses;
CREATE OR REPLACE TEMPORARY VIEW lakediff_finding_scales AS SELECT 1; DROP VIEW lakediff_finding_scales;
CREATE OR REPLACE TEMPORARY VIEW lakediff_finding_sample AS SELECT 1; DROP VIEW lakediff_finding_sample;
CREATE OR REPLACE TEMPORARY VIEW lakediff_finding_paths AS SELECT 1; DROP VIEW lakediff_finding_paths;
CREATE OR REPLACE TEMPORARY VIEW lakediff_changed_cells AS SELECT 1; DROP VIEW lakediff_changed_cells;
CREATE OR REPLACE TEMPORARY VIEW lakediff_differing_rows AS SELECT 1; DROP VIEW lakediff_differing_rows;

-- The two sides.
CREATE OR REPLACE TEMPORARY VIEW lakediff_left_files (
  id BIGINT, status STRING, amount DECIMAL(10,2), placed DATE
) USING parquet OPTIONS (path 's3://lake/before.parquet', recursiveFileLookup true);
CREATE OR REPLACE TEMPORARY VIEW left_rows AS
SELECT * FROM lakediff_left_files;
CREATE OR REPLACE TEMPORARY VIEW lakediff_right_files (
  id BIGINT, status STRING, amount DECIMAL(10,2), placed DATE
) USING parquet OPTIONS (path 's3://lake/after.parquet', recursiveFileLookup true);
CREATE OR REPLACE TEMPORARY VIEW right_rows AS
SELECT * FROM lakediff_right_files;

-- With a problem there is no summary, even in a notebook that goes on after an error.
DECLARE OR REPLACE VARIABLE lakediff_problem STRING;
CREATE OR REPLACE TEMPORARY VIEW lakediff_problems AS SELECT session.lakediff_problem AS message
  WHERE session.lakediff_problem IS NOT NULL;

-- The script is right only for the columns that it was printed for.
SET VARIABLE lakediff_problem = coalesce(session.lakediff_problem, (
SELECT concat('left_rows has gained or lost the column ', max(name), ' since this script was printed; print it again')
FROM (SELECT explode(array_except(array_union(found, printed), array_intersect(found, printed))) AS name FROM (
  SELECT json_object_keys(to_json(struct(t.*), map('ignoreNullFields', 'false'))) AS found,
         array('id', 'status', 'amount', 'placed') AS printed
  FROM VALUES (1) LEFT JOIN (SELECT * FROM left_rows LIMIT 0) AS t))));
SET VARIABLE lakediff_problem = coalesce(session.lakediff_problem, (
SELECT coalesce(NULL,
  if(typeof(any_value(id)) = typeof(CAST(NULL AS BIGINT)), NULL, 'id'),
  if(typeof(any_value(status)) = typeof(CAST(NULL AS STRING)), NULL, 'status'),
  if(typeof(any_value(amount)) = typeof(CAST(NULL AS DECIMAL(10,2))), NULL, 'amount'),
  if(typeof(any_value(placed)) = typeof(CAST(NULL AS DATE)), NULL, 'placed'))
  || ' has another type in left_rows than when this script was printed; print it again'
FROM (SELECT * FROM left_rows LIMIT 0)));
SET VARIABLE lakediff_problem = coalesce(session.lakediff_problem, (
SELECT concat('right_rows has gained or lost the column ', max(name), ' since this script was printed; print it again')
FROM (SELECT explode(array_except(array_union(found, printed), array_intersect(found, printed))) AS name FROM (
  SELECT json_object_keys(to_json(struct(t.*), map('ignoreNullFields', 'false'))) AS found,
         array('id', 'status', 'amount', 'placed') AS printed
  FROM VALUES (1) LEFT JOIN (SELECT * FROM right_rows LIMIT 0) AS t))));
SET VARIABLE lakediff_problem = coalesce(session.lakediff_problem, (
SELECT coalesce(NULL,
  if(typeof(any_value(id)) = typeof(CAST(NULL AS BIGINT)), NULL, 'id'),
  if(typeof(any_value(status)) = typeof(CAST(NULL AS STRING)), NULL, 'status'),
  if(typeof(any_value(amount)) = typeof(CAST(NULL AS DECIMAL(10,2))), NULL, 'amount'),
  if(typeof(any_value(placed)) = typeof(CAST(NULL AS DATE)), NULL, 'placed'))
  || ' has another type in right_rows than when this script was printed; print it again'
FROM (SELECT * FROM right_rows LIMIT 0)));
-- A view that declares its columns does not show those of its files.
CREATE OR REPLACE TEMPORARY VIEW lakediff_left_files_found USING parquet OPTIONS (path 's3://lake/before.parquet',
  recursiveFileLookup true, mergeSchema true);
SET VARIABLE lakediff_problem = coalesce(session.lakediff_problem, (
SELECT concat('lakediff_left_files_found has gained or lost the column ', max(name),
  ' since this script was printed; print it again')
FROM (SELECT explode(array_except(array_union(found, printed), array_intersect(found, printed))) AS name FROM (
  SELECT json_object_keys(to_json(struct(t.*), map('ignoreNullFields', 'false'))) AS found,
         array('id', 'status', 'amount', 'placed') AS printed
  FROM VALUES (1) LEFT JOIN (SELECT * FROM lakediff_left_files_found LIMIT 0) AS t))));
-- A view that declares its columns does not show those of its files.
CREATE OR REPLACE TEMPORARY VIEW lakediff_right_files_found USING parquet OPTIONS (path 's3://lake/after.parquet',
  recursiveFileLookup true, mergeSchema true);
SET VARIABLE lakediff_problem = coalesce(session.lakediff_problem, (
SELECT concat('lakediff_right_files_found has gained or lost the column ', max(name),
  ' since this script was printed; print it again')
FROM (SELECT explode(array_except(array_union(found, printed), array_intersect(found, printed))) AS name FROM (
  SELECT json_object_keys(to_json(struct(t.*), map('ignoreNullFields', 'false'))) AS found,
         array('id', 'status', 'amount', 'placed') AS printed
  FROM VALUES (1) LEFT JOIN (SELECT * FROM lakediff_right_files_found LIMIT 0) AS t))));
CREATE OR REPLACE TEMPORARY VIEW lakediff_problems AS SELECT session.lakediff_problem AS message
  WHERE session.lakediff_problem IS NOT NULL;
SELECT raise_error(message) AS problem FROM lakediff_problems LIMIT 1;

-- A key must name one row.
DECLARE OR REPLACE VARIABLE _lakediff_may_repeat BOOLEAN;
-- One bit for each value, 64 to a group, shows with little shuffling that no key repeats. If it does not, the keys are counted.
SET VARIABLE _lakediff_may_repeat = EXISTS (
  SELECT 1 FROM left_rows AS t GROUP BY shiftright(bigint(t.id), 6)
  HAVING count(*) IS DISTINCT FROM bit_count(bit_or(shiftleft(1L, int(t.id & 63)))));
SET VARIABLE lakediff_problem = coalesce(session.lakediff_problem, (
SELECT concat('the left side repeats the key ', 'id=', coalesce(CAST(key0 AS STRING), 'NULL'), ' in ', copies, ' rows')
FROM (SELECT t.id AS key0, count(*) AS copies FROM left_rows AS t WHERE _lakediff_may_repeat
      GROUP BY t.id HAVING count(*) > 1 ORDER BY 1 NULLS LAST LIMIT 1)));
CREATE OR REPLACE TEMPORARY VIEW lakediff_problems AS SELECT session.lakediff_problem AS message
  WHERE session.lakediff_problem IS NOT NULL;
SELECT raise_error(message) AS problem FROM lakediff_problems LIMIT 1;

-- One join keeps only the rows that differ. All that follows comes from this table.
CACHE TABLE lakediff_differing_rows AS
SELECT /*+ REBALANCE */ * FROM (  -- As few partitions as are needed spare each later query many tasks.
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
  WHERE change <> 'changed' OR differs_status OR differs_amount OR differs_placed
) WHERE session.lakediff_run_id IS NOT NULL;

-- The size of each side, and how many rows differ.
DECLARE OR REPLACE VARIABLE lakediff_counts STRUCT<left_rows BIGINT, right_rows BIGINT, added BIGINT, removed BIGINT,
  changed BIGINT>;
SET VARIABLE lakediff_counts = (
  SELECT struct((SELECT count(*) FROM left_rows), (SELECT count(*) FROM right_rows), added, removed, changed)
  FROM (SELECT count_if(change = 'added') AS added, count_if(change = 'removed') AS removed,
               count_if(change = 'changed') AS changed
        FROM lakediff_differing_rows));
CREATE OR REPLACE TEMPORARY VIEW lakediff_row_counts AS SELECT n.* FROM VALUES (session.lakediff_counts) AS t(n);

-- The left keys are unique. So the right ones are too, if the added ones are and both sides match as many rows.
SET VARIABLE _lakediff_may_repeat = (
  SELECT left_rows - removed <> right_rows - added
      OR EXISTS (SELECT 1 FROM lakediff_differing_rows WHERE change = 'added' GROUP BY new_id HAVING count(*) > 1)
  FROM lakediff_row_counts);
SET VARIABLE lakediff_problem = coalesce(session.lakediff_problem, (
SELECT concat('the right side repeats the key ', 'id=', coalesce(CAST(key0 AS STRING), 'NULL'), ' in ', copies, ' rows')
FROM (SELECT t.id AS key0, count(*) AS copies FROM right_rows AS t WHERE _lakediff_may_repeat
      GROUP BY t.id HAVING count(*) > 1 ORDER BY 1 NULLS LAST LIMIT 1)));
CREATE OR REPLACE TEMPORARY VIEW lakediff_problems AS SELECT session.lakediff_problem AS message
  WHERE session.lakediff_problem IS NOT NULL;
SELECT raise_error(message) AS problem FROM lakediff_problems LIMIT 1;

-- The changed cells of each changed row, down to the list position or struct field.
-- A cell is its column, path and kind, and the class and text of each value. A class tells text from numbers.
CACHE TABLE lakediff_changed_cells AS
SELECT key, place, cell[0] AS column_name, cell[1] AS path, cell[2] AS kind,
       cell[3] AS old_class, cell[4] AS old_value, cell[5] AS new_class, cell[6] AS new_value
FROM (
  SELECT named_struct('id', new_id) AS key, posexplode(concat(
    CASE WHEN differs_status
      THEN array(array('status', 'status', 'changed', 'text', old_status, 'text', new_status)) ELSE array() END,
    CASE WHEN differs_amount
      THEN array(array('amount', 'amount', 'changed', 'word', CAST(old_amount AS STRING), 'word', CAST(new_amount AS STRING)))
        ELSE array() END,
    CASE WHEN differs_placed
      THEN array(array('placed', 'placed', 'changed', 'word', CAST(old_placed AS STRING), 'word', CAST(new_placed AS STRING)))
        ELSE array() END
  )) AS (place, cell)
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
SELECT named_struct('id', new_id) AS key,
       named_struct('id', old_id, 'status', old_status, 'amount', old_amount, 'placed', old_placed) AS old_row,
       named_struct('id', new_id, 'status', new_status, 'amount', new_amount, 'placed', new_placed) AS new_row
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
-- Each cached table carries the plans of those before it, and adaptive execution would double them at every step.
SET spark.sql.adaptive.enabled = false;
SET spark.sql.shuffle.partitions = 4;
DECLARE OR REPLACE VARIABLE lakediff_findings ARRAY<STRUCT<path STRING, kind STRING, message STRING, detail STRING,
  matches BIGINT, total BIGINT, estimate BOOLEAN, flag STRING, segment STRING>> DEFAULT array();
CREATE OR REPLACE TEMPORARY VIEW diff_findings AS SELECT inline(session.lakediff_findings);
-- Units of time, in microseconds.
DECLARE OR REPLACE VARIABLE lakediff_second DOUBLE DEFAULT 1e6;
DECLARE OR REPLACE VARIABLE lakediff_minute DOUBLE DEFAULT 60 * 1e6;
DECLARE OR REPLACE VARIABLE lakediff_hour DOUBLE DEFAULT 60 * 60 * 1e6;
DECLARE OR REPLACE VARIABLE lakediff_day DOUBLE DEFAULT 24 * 60 * 60 * 1e6;

-- The changed cells.
CREATE OR REPLACE TEMPORARY VIEW lakediff_finding_cells AS
SELECT key, column_name, path, kind, old_class, old_value, new_class, new_value
FROM lakediff_changed_cells;

-- The most changed paths.
CREATE OR REPLACE TEMPORARY VIEW lakediff_finding_paths AS
SELECT path, changes
FROM (SELECT path, count(*) AS changes, max(count(*)) OVER () AS most FROM lakediff_finding_cells GROUP BY path)
WHERE most >= 3 ORDER BY changes DESC, path LIMIT 100;
CACHE TABLE lakediff_finding_paths;

-- Some 500 changes at each. They only suggest what to count in all of them.
CREATE OR REPLACE TEMPORARY VIEW lakediff_finding_sample AS
SELECT *, row_number() OVER (ORDER BY path) AS cell FROM (
  SELECT *, new_amount - old_amount AS delta, greatest(abs(old_amount), abs(new_amount)) AS magnitude FROM (
    SELECT *,
           CASE WHEN old_class <> 'text' THEN CASE WHEN (old_value LIKE '____-__-__%')
               THEN CASE WHEN (old_value LIKE '____-__-__%') THEN double(unix_micros(try_cast(old_value AS TIMESTAMP_LTZ))) END
               ELSE CASE WHEN old_value RLIKE r'^-?\.?\d' THEN try_cast(old_value AS DOUBLE) END END END AS old_amount,
           CASE WHEN new_class <> 'text' THEN CASE WHEN (new_value LIKE '____-__-__%')
               THEN CASE WHEN (new_value LIKE '____-__-__%') THEN double(unix_micros(try_cast(new_value AS TIMESTAMP_LTZ))) END
               ELSE CASE WHEN new_value RLIKE r'^-?\.?\d' THEN try_cast(new_value AS DOUBLE) END END END AS new_amount
    FROM lakediff_finding_cells JOIN lakediff_finding_paths USING (path)
      WHERE (xxhash64(key, old_value) / pow(2, 64) + 0.5) <= 500 / changes));
CACHE TABLE lakediff_finding_sample;

-- What each path's values are like.
CREATE OR REPLACE TEMPORARY VIEW lakediff_finding_scales AS
SELECT path, count(*) AS tries, min(old_value) < max(old_value) AS varied,
       count_if(regexp_replace(lower(upper(old_value)), r'[\s\xa0]+', '') = regexp_replace(lower(upper(new_value)), r'[\s\xa0]+',
           '')) > 0 AS reads_alike,
       get(sort_array(collect_list(CASE WHEN startswith(old_value, new_value) THEN length(new_value) END)),
         int((count(CASE WHEN startswith(old_value, new_value) THEN length(new_value) END) - 1) / 2)) AS width,
       count_if(delta IS NOT NULL AND (new_value LIKE '____-__-__%')) > 0 AS is_time,
       false AS is_float,
       1e-15 AS relative_error,
       relative_error * get(sort_array(collect_list(magnitude)), int((count(magnitude) - 1) / 2)) AS usual_error,
       CASE WHEN is_float AND relative_error = 1e-15 THEN 0 ELSE 2 * relative_error END AS leeway,
       get(sort_array(collect_list(own_unit)), int((count(own_unit) - 1) / 4)) AS unit,
       get(sort_array(collect_list(CASE WHEN abs(delta) < own_unit THEN own_unit END)),
         int((count(CASE WHEN abs(delta) < own_unit THEN own_unit END) - 1) / 4)) AS step
FROM (SELECT *, CASE WHEN (new_value LIKE '____-__-__%')
    THEN get(filter(array(lakediff_day, lakediff_hour, lakediff_minute, lakediff_second, 1000, 1),
        _unit -> new_amount <> 0 AND new_amount % _unit = 0), 0)
    ELSE CASE WHEN new_amount IS NULL OR new_amount = 0 THEN NULL WHEN contains(new_value, 'e') THEN 0
      WHEN new_amount % 1 <> 0 THEN pow(10, -length(trim(TRAILING '0' FROM split_part(new_value, '.', 2))))
      ELSE pow(10, length(regexp_extract(split_part(new_value, '.', 1), '0*$', 0))) END END AS own_unit
  FROM lakediff_finding_sample)
GROUP BY path;
CACHE TABLE lakediff_finding_scales;

-- For each path, the likeliest constants, shifts and factors, going by the sample.
CREATE OR REPLACE TEMPORARY VIEW lakediff_finding_guesses AS
WITH sampled AS (
  SELECT *, CASE WHEN varied AND NOT is_time THEN nullif(new_amount / nullif(old_amount, 0), 0) END AS ratio
  FROM lakediff_finding_sample JOIN lakediff_finding_scales USING (path)
), ratios AS (
  SELECT path, get(sort_array(collect_list(ratio)), int((count(ratio) - 1) / 2)) AS ratio FROM sampled GROUP BY path
  UNION ALL
  SELECT path, ratio FROM (
    SELECT path, get(sort_array(collect_list(ratio)), int((count(ratio) - 1) / 2)) AS ratio,
      row_number() OVER (PARTITION BY path ORDER BY count(*) DESC, min(ratio)) AS turn
    FROM sampled WHERE ratio <> 1 GROUP BY path, sign(ratio),
      try_cast(format_string('%.' || (2 - 1) || 'e', double(ln(abs(ratio)))) AS DOUBLE) HAVING count(*) >= 3)
  WHERE turn <= 5
), factors AS (
  SELECT DISTINCT path, digits, inverse,
         CASE WHEN inverse THEN 1 / try_cast(format_string('%.' || (digits - 1) || 'e', double(1 / ratio)) AS DOUBLE)
           ELSE try_cast(format_string('%.' || (digits - 1) || 'e', double(ratio)) AS DOUBLE) END AS factor
  FROM ratios, (VALUES (2), (3), (4), (5), (6), (7), (12)) AS d(digits), (VALUES (false), (true)) AS i(inverse) WHERE ratio <> 0
), products AS (
  -- A change counts for the factor that fits the most.
  SELECT *, row_number() OVER (PARTITION BY path, cell ORDER BY fitting DESC, digits, inverse, factor) AS choice
  FROM (SELECT *, count(*) OVER (PARTITION BY path, factor, digits, inverse) AS fitting FROM sampled JOIN factors USING (path)
        WHERE factor <> 1 AND (abs(new_amount - old_amount * factor) < least(
            least(unit, 1) * 0.5001 + (relative_error + 1e-11) * abs(new_amount), abs(new_amount - old_amount) * 0.5001)))
), guesses AS (
  SELECT path, 'constant' AS pattern, count(*) AS hits, new_value AS constant,
    coalesce(if(max(new_class) = 'text', ('\'' || replace(new_value, '\'', '\'\'') || '\''), new_value), 'NULL') AS detail,
         CAST(NULL AS DOUBLE) AS amount, false AS inverse, false AS inexact
  FROM sampled WHERE varied AND new_value IS NOT NULL GROUP BY path, new_value
  HAVING min(old_value) < max(old_value) OR count(*) >= 0.9 * min(tries)
  UNION ALL
  SELECT path, 'shift', count(*), NULL, '', shift, false, count_if(abs(old_amount + shift - new_amount) > leeway * magnitude) > 0
  FROM (SELECT *, CASE WHEN is_time THEN delta ELSE transform(array(pow(10, ceil(log10(greatest(usual_error, 1e-300))))),
        _step -> try_cast(format_string('%.' || (15 - 1) || 'e', double(rint(delta / _step) * _step)) AS DOUBLE))[0] END AS shift
    FROM sampled)
  WHERE shift <> 0 AND (abs(shift) < double('Infinity')) GROUP BY path, shift
  UNION ALL
  SELECT path, 'factor', count(*), NULL, '', factor, inverse,
    count_if(abs(old_amount * factor - new_amount) > leeway * magnitude) > 0
  FROM products WHERE choice = 1 GROUP BY path, factor, inverse
)
SELECT *, concat(pattern, turn) AS name
FROM (SELECT *, row_number() OVER (PARTITION BY path, pattern ORDER BY hits DESC, amount, constant, inverse) AS turn FROM guesses)
WHERE turn <= 3 AND hits > 1;
CACHE TABLE lakediff_finding_guesses;

-- The names of the patterns that each change fits.
CREATE OR REPLACE TEMPORARY VIEW lakediff_finding_fits AS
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
         delta <> 0 AND (abs(new_amount / nullif(step, 0)) < pow(10, 13)
           AND abs(new_amount / nullif(step, 0) - rint(new_amount / nullif(step, 0)))
           <= relative_error * abs(new_amount / nullif(step, 0))) AS is_round
  FROM (SELECT *, new_amount - old_amount AS delta, greatest(abs(old_amount), abs(new_amount)) AS magnitude FROM (
    SELECT *,
           CASE WHEN old_class <> 'text' THEN CASE WHEN (old_value LIKE '____-__-__%')
               THEN CASE WHEN (old_value LIKE '____-__-__%') THEN double(unix_micros(try_cast(old_value AS TIMESTAMP_LTZ))) END
               ELSE CASE WHEN old_value RLIKE r'^-?\.?\d' THEN try_cast(old_value AS DOUBLE) END END END AS old_amount,
           CASE WHEN new_class <> 'text' THEN CASE WHEN (new_value LIKE '____-__-__%')
               THEN CASE WHEN (new_value LIKE '____-__-__%') THEN double(unix_micros(try_cast(new_value AS TIMESTAMP_LTZ))) END
               ELSE CASE WHEN new_value RLIKE r'^-?\.?\d' THEN try_cast(new_value AS DOUBLE) END END END AS new_amount
    FROM lakediff_finding_cells))
  JOIN lakediff_finding_scales USING (path) LEFT JOIN guessed USING (path)
)
SELECT key, column_name, path, xxhash64(old_value) AS old_hash, delta, slack, concat_ws(' ',
  CASE WHEN kind <> 'changed' THEN NULL WHEN new_value IS NULL THEN 'became_null' WHEN old_value IS NULL THEN 'was_null' END,
  CASE new_value WHEN constant1 THEN 'constant1' WHEN constant2 THEN 'constant2' WHEN constant3 THEN 'constant3' END,
  CASE WHEN kind = 'changed' AND (old_value IS NULL OR new_value IS NULL) AND coalesce(old_value, new_value) = ''
    THEN 'emptied' END,
  CASE WHEN reads_alike AND is_text THEN concat_ws(' ',
    CASE WHEN lower(upper(old_value)) = lower(upper(new_value)) THEN 'recased' END,
    CASE WHEN trim(BOTH ' \t\n\r\u00A0' FROM old_value) = trim(BOTH ' \t\n\r\u00A0' FROM new_value) THEN 'padded' END,
    CASE WHEN regexp_replace(old_value, r'[\s\xa0]+', '') = regexp_replace(new_value, r'[\s\xa0]+', '') THEN 'respaced' END,
    CASE WHEN lower(upper(trim(BOTH ' \t\n\r\u00A0' FROM old_value))) = lower(upper(trim(BOTH ' \t\n\r\u00A0' FROM new_value)))
      THEN 'restyled' END) END,
  CASE WHEN is_text AND startswith(old_value, new_value) AND width > 0 AND length(new_value) = width THEN 'shortened' END,
  CASE WHEN abs(delta - shift1) <= least(slack, abs(shift1) / 100) THEN 'shift1'
       WHEN abs(delta - shift2) <= least(slack, abs(shift2) / 100) THEN 'shift2'
       WHEN abs(delta - shift3) <= least(slack, abs(shift3) / 100) THEN 'shift3' END,
  CASE WHEN is_round AND abs(delta) <= step / 2 + least(slack, step / 200) THEN 'rounded' END,
  CASE WHEN is_round AND abs(delta) < step - slack AND (delta < 0) = (is_time OR old_amount > 0) THEN 'truncated' END,
  CASE WHEN is_time AND delta = 0 AND length(replace(new_value, 'Z', '')) < length(replace(old_value, 'Z', ''))
    THEN 'lost_nanos' END,
  CASE WHEN factor1 <> 1 AND (abs(new_amount - old_amount * factor1) < least(
        least(unit, 1) * 0.5001 + (relative_error + 1e-11) * abs(new_amount), abs(new_amount - old_amount) * 0.5001))
    THEN 'factor1'
       WHEN factor2 <> 1 AND (abs(new_amount - old_amount * factor2) < least(
           least(unit, 1) * 0.5001 + (relative_error + 1e-11) * abs(new_amount), abs(new_amount - old_amount) * 0.5001))
         THEN 'factor2'
       WHEN factor3 <> 1 AND (abs(new_amount - old_amount * factor3) < least(
           least(unit, 1) * 0.5001 + (relative_error + 1e-11) * abs(new_amount), abs(new_amount - old_amount) * 0.5001))
         THEN 'factor3' END) AS fits
FROM cells;
CACHE TABLE lakediff_finding_fits;

-- A change counts for the most common pattern that it fits, and the first 3 of those may be causes.
CREATE OR REPLACE TEMPORARY VIEW lakediff_finding_causes AS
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
CACHE TABLE lakediff_finding_causes;

-- The changes of each cause. One that fits two causes could mislead about where either holds.
CREATE OR REPLACE TEMPORARY VIEW lakediff_finding_cause_cells AS
SELECT key, column_name, path, turn, matches, old_hash FROM lakediff_finding_fits JOIN (
  SELECT a.path, a.fits, a.turn, a.matches FROM lakediff_finding_causes AS a
  JOIN lakediff_finding_causes AS b ON a.path = b.path AND contains(a.fits, b.name)
  GROUP BY 1, 2, 3, 4 HAVING count(DISTINCT b.turn) = 1) USING (path, fits);

-- A cause holds anywhere.
CREATE OR REPLACE TEMPORARY VIEW lakediff_finding_places AS
SELECT DISTINCT path, turn, '' AS segment, '' AS guard, matches AS reach FROM lakediff_finding_causes;
CACHE TABLE lakediff_finding_places;

-- The values of other columns that are common among the sampled changes, or among the added or removed rows.
CREATE OR REPLACE TEMPORARY VIEW lakediff_finding_values AS
WITH sampled AS (
  SELECT change, path, s.column_name, changes AS total,
    array(named_struct('column_name', 'status', 'dimension', 'status', 'value',
      ('\'' || replace(CAST(d.old_status AS STRING), '\'', '\'\'') || '\'')),
    named_struct('column_name', 'placed', 'dimension', 'placed', 'value',
      ('\'' || replace(CAST(d.old_placed AS STRING), '\'', '\'\'') || '\''))) AS pairs
  FROM lakediff_differing_rows AS d JOIN (SELECT DISTINCT path, column_name, changes, key FROM lakediff_finding_sample) AS s
    ON change = 'changed' AND s.key.id IS NOT DISTINCT FROM d.new_id
  UNION ALL
  SELECT change, '', NULL, removed, array(named_struct('column_name', 'status', 'dimension', 'status', 'value',
      ('\'' || replace(CAST(d.old_status AS STRING), '\'', '\'\'') || '\'')),
    named_struct('column_name', 'placed', 'dimension', 'placed', 'value',
      ('\'' || replace(CAST(d.old_placed AS STRING), '\'', '\'\'') || '\'')))
  FROM lakediff_differing_rows AS d, lakediff_row_counts
  WHERE change = 'removed' AND (xxhash64(d.old_id) / pow(2, 64) + 0.5) <= 500 / greatest(removed, 1)
  UNION ALL
  SELECT change, '', NULL, added, array(named_struct('column_name', 'status', 'dimension', 'status', 'value',
      ('\'' || replace(CAST(d.new_status AS STRING), '\'', '\'\'') || '\'')),
    named_struct('column_name', 'placed', 'dimension', 'placed', 'value',
      ('\'' || replace(CAST(d.new_placed AS STRING), '\'', '\'\'') || '\'')))
  FROM lakediff_differing_rows AS d, lakediff_row_counts
  WHERE change = 'added' AND (xxhash64(d.new_id) / pow(2, 64) + 0.5) <= 500 / greatest(added, 1)
)
SELECT * FROM (
  SELECT change, path, total, pair.dimension, pair.value, count(*) AS hits,
         sum(count(*)) OVER (PARTITION BY change, path, pair.dimension) AS tries
  FROM (SELECT *, explode(pairs) AS pair FROM sampled)
  WHERE total >= 10 AND pair.column_name IS DISTINCT FROM column_name
  GROUP BY change, path, total, pair.dimension, pair.value) AS v
WHERE hits >= 0.3 * tries;
CACHE TABLE lakediff_finding_values;

DECLARE OR REPLACE VARIABLE _lakediff_dimensions ARRAY<STRING>;
SET VARIABLE _lakediff_dimensions = (SELECT collect_set(dimension) FROM (SELECT dimension FROM lakediff_finding_values));

-- Some 10,000 left rows tell how common those values are anyway.
CREATE OR REPLACE TEMPORARY VIEW lakediff_finding_usual AS
WITH size AS (SELECT left_rows AS rows_read FROM lakediff_row_counts),
sampled AS (
  SELECT xxhash64(t.id) AS id, 1 AS weight, array(
    named_struct('column_name', 'status', 'dimension', 'status', 'value',
      CASE WHEN array_contains(_lakediff_dimensions, 'status')
        THEN ('\'' || replace(CAST(t.status AS STRING), '\'', '\'\'') || '\'') END),
    named_struct('column_name', 'placed', 'dimension', 'placed', 'value',
      CASE WHEN array_contains(_lakediff_dimensions, 'placed')
        THEN ('\'' || replace(CAST(t.placed AS STRING), '\'', '\'\'') || '\'') END)) AS pairs
  FROM left_rows AS t
  WHERE size(_lakediff_dimensions) > 0 AND (xxhash64(t.id) / pow(2, 64) + 0.5) <= 10000 / (SELECT greatest(rows_read, 1)
    FROM size)
  UNION ALL
  SELECT xxhash64(d.old_id), -1, array(named_struct('column_name', 'status', 'dimension', 'status', 'value',
      ('\'' || replace(CAST(d.old_status AS STRING), '\'', '\'\'') || '\'')),
    named_struct('column_name', 'placed', 'dimension', 'placed', 'value',
      ('\'' || replace(CAST(d.old_placed AS STRING), '\'', '\'\'') || '\'')))
  FROM lakediff_differing_rows AS d
  WHERE change = 'removed' AND (xxhash64(d.old_id) / pow(2, 64) + 0.5) <= 10000 / (SELECT greatest(rows_read, 1) FROM size)
)
SELECT id, weight, pair.dimension, pair.value FROM (SELECT id, weight, explode(pairs) AS pair FROM sampled)
WHERE array_contains(_lakediff_dimensions, pair.dimension);
CACHE TABLE lakediff_finding_usual;

-- A cause is named if it explains nine changes in ten, or has a segment. Otherwise chance could have made it, unless it holds
-- for many different values, and for a large share alone or with the others.
SET VARIABLE lakediff_findings = session.lakediff_findings
  || (SELECT CAST(collect_list(struct(*)) AS ARRAY<STRUCT<path STRING, kind STRING, message STRING, detail STRING, matches BIGINT,
    total BIGINT, estimate BOOLEAN, flag STRING, segment STRING>>) FROM (
WITH variety AS (
  SELECT path, turn, count(DISTINCT old_hash) AS old_values FROM lakediff_finding_cause_cells
  WHERE (xxhash64(key) / pow(2, 64) + 0.5) <= 500 / matches GROUP BY path, turn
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
                CASE WHEN is_time THEN CASE WHEN abs(size) % lakediff_day = 0
                    THEN format_string('INTERVAL %.0f DAY', abs(size) / lakediff_day)
                    WHEN abs(size) % lakediff_hour = 0 THEN format_string('INTERVAL %.0f HOUR', abs(size) / lakediff_hour)
                    WHEN abs(size) % lakediff_minute = 0 THEN format_string('INTERVAL %.0f MINUTE', abs(size) / lakediff_minute)
                    ELSE format_string('INTERVAL \'%.0f microseconds\'', abs(size)) END
                  ELSE regexp_replace(if(if(pattern = 'shift', abs(size), size) IS NULL, NULL,
                      lower(format_string('%.' || 12 || 'g', double(if(pattern = 'shift', abs(size), size))))),
                    r'(?:(\.\d*[1-9])0+|\.0+)(?=e|$)', '$1') END) AS formula
  FROM (SELECT *, inexact AND NOT is_time AND unit >= 1e-9 AS rounds FROM causes) JOIN (VALUES
    ('amount', 'amount', 'amount', 'DECIMAL(10,2)', false),
    ('placed', 'placed', 'placed', 'DATE', false)) AS t(path, reference, operand, type, keeps_type) USING (path)
  WHERE pattern IN ('shift', 'factor') AND reach >= 0.8 * (SELECT left_rows - removed FROM lakediff_row_counts)
), settings AS (
  SELECT path, turn, '--set-left ' || transform(array(concat(path, '=',
           if(guard = '', formula, concat('CASE WHEN ', guard, ' THEN ', formula, ' ELSE ', reference, ' END')))),
             _word -> if(_word RLIKE r'^[\w.,=%+-]+\z', _word,
             if(contains(_word, '\'') AND NOT contains(_word, '!'), '"' || regexp_replace(_word, r'[$`"\\]', r'\\$0') || '"',
             '\'' || replace(_word, '\'', '\'\\\'\'') || '\'')))[0] AS setting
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
            ELSE coalesce(if(pattern = 'shift' AND size > 0, '+', '') || CASE
                WHEN is_time THEN transform(array(size), _x ->
                  transform(array(CASE WHEN _x = 0 THEN struct(1D AS size, '' AS name)
                        WHEN abs(_x) >= lakediff_day AND _x % (lakediff_day / 10) = 0
                        THEN struct(lakediff_day AS size, 'd' AS name)
                        WHEN abs(_x) >= lakediff_hour AND _x % (15 * lakediff_minute) = 0
                        THEN struct(lakediff_hour AS size, 'h' AS name)
                        WHEN _x % lakediff_minute = 0 THEN struct(lakediff_minute AS size, 'min' AS name)
                        WHEN abs(_x) >= lakediff_second THEN struct(lakediff_second AS size, 's' AS name)
                        WHEN abs(_x) >= 1000 THEN struct(1000D AS size, 'ms' AS name) ELSE struct(1D AS size, 'us' AS name) END),
                    _unit -> regexp_replace(if(_x / _unit.size IS NULL, NULL,
                        lower(format_string('%.' || if(_unit.name = 's', int(log10(abs(_x))) + 1, 12) || 'g',
                            double(_x / _unit.size)))), r'(?:(\.\d*[1-9])0+|\.0+)(?=e|$)', '$1') || _unit.name)[0])[0]
                ELSE regexp_replace(if(size IS NULL, NULL, lower(format_string('%.' || 12 || 'g', double(size)))),
                  r'(?:(\.\d*[1-9])0+|\.0+)(?=e|$)', '$1') END, '') END,
       matches, changes, false,
       coalesce(setting, ('--tolerance ' || transform(
             array(path || '=' || CASE WHEN is_time THEN transform(array(tolerance),
                   _x -> transform(array(CASE WHEN _x = 0 THEN struct(1D AS size, '' AS name)
                         WHEN abs(_x) >= lakediff_day AND _x % (lakediff_day / 10) = 0
                         THEN struct(lakediff_day AS size, 'd' AS name)
                         WHEN abs(_x) >= lakediff_hour AND _x % (15 * lakediff_minute) = 0
                         THEN struct(lakediff_hour AS size, 'h' AS name)
                         WHEN _x % lakediff_minute = 0 THEN struct(lakediff_minute AS size, 'min' AS name)
                         WHEN abs(_x) >= lakediff_second THEN struct(lakediff_second AS size, 's' AS name)
                         WHEN abs(_x) >= 1000 THEN struct(1000D AS size, 'ms' AS name) ELSE struct(1D AS size, 'us' AS name) END),
                     _unit -> regexp_replace(if(_x / _unit.size IS NULL, NULL,
                         lower(format_string('%.' || if(_unit.name = 's', int(log10(abs(_x))) + 1, 12) || 'g',
                             double(_x / _unit.size)))), r'(?:(\.\d*[1-9])0+|\.0+)(?=e|$)', '$1') || _unit.name)[0])[0]
                 ELSE regexp_replace(if(tolerance IS NULL, NULL, lower(format_string('%.' || 12 || 'g', double(tolerance)))),
                   r'(?:(\.\d*[1-9])0+|\.0+)(?=e|$)', '$1') END),
             _word -> if(_word RLIKE r'^[\w.,=%+-]+\z', _word,
               if(contains(_word, '\'') AND NOT contains(_word, '!'), '"' || regexp_replace(_word, r'[$`"\\]', r'\\$0') || '"',
                 '\'' || replace(_word, '\'', '\'\\\'\'') || '\'')))[0]), flag), segment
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
       concat(CASE WHEN is_time THEN transform(array(least_delta),
             _x -> transform(array(CASE WHEN _x = 0 THEN struct(1D AS size, '' AS name)
                   WHEN abs(_x) >= lakediff_day AND _x % (lakediff_day / 10) = 0 THEN struct(lakediff_day AS size, 'd' AS name)
                   WHEN abs(_x) >= lakediff_hour AND _x % (15 * lakediff_minute) = 0
                   THEN struct(lakediff_hour AS size, 'h' AS name)
                   WHEN _x % lakediff_minute = 0 THEN struct(lakediff_minute AS size, 'min' AS name)
                   WHEN abs(_x) >= lakediff_second THEN struct(lakediff_second AS size, 's' AS name)
                   WHEN abs(_x) >= 1000 THEN struct(1000D AS size, 'ms' AS name) ELSE struct(1D AS size, 'us' AS name) END),
               _unit -> regexp_replace(if(_x / _unit.size IS NULL, NULL,
                   lower(format_string('%.' || if(_unit.name = 's', int(log10(abs(_x))) + 1, 12) || 'g',
                       double(_x / _unit.size)))), r'(?:(\.\d*[1-9])0+|\.0+)(?=e|$)', '$1') || _unit.name)[0])[0]
           ELSE regexp_replace(if(least_delta IS NULL, NULL, lower(format_string('%.' || 12 || 'g', double(least_delta)))),
             r'(?:(\.\d*[1-9])0+|\.0+)(?=e|$)', '$1') END, ' to ',
         CASE WHEN is_time THEN transform(array(most_delta),
             _x -> transform(array(CASE WHEN _x = 0 THEN struct(1D AS size, '' AS name)
                   WHEN abs(_x) >= lakediff_day AND _x % (lakediff_day / 10) = 0 THEN struct(lakediff_day AS size, 'd' AS name)
                   WHEN abs(_x) >= lakediff_hour AND _x % (15 * lakediff_minute) = 0
                   THEN struct(lakediff_hour AS size, 'h' AS name)
                   WHEN _x % lakediff_minute = 0 THEN struct(lakediff_minute AS size, 'min' AS name)
                   WHEN abs(_x) >= lakediff_second THEN struct(lakediff_second AS size, 's' AS name)
                   WHEN abs(_x) >= 1000 THEN struct(1000D AS size, 'ms' AS name) ELSE struct(1D AS size, 'us' AS name) END),
               _unit -> regexp_replace(if(_x / _unit.size IS NULL, NULL,
                   lower(format_string('%.' || if(_unit.name = 's', int(log10(abs(_x))) + 1, 12) || 'g',
                       double(_x / _unit.size)))), r'(?:(\.\d*[1-9])0+|\.0+)(?=e|$)', '$1') || _unit.name)[0])[0]
           ELSE regexp_replace(if(most_delta IS NULL, NULL, lower(format_string('%.' || 12 || 'g', double(most_delta)))),
             r'(?:(\.\d*[1-9])0+|\.0+)(?=e|$)', '$1') END),
       amounts, changes, false, '', ''
-- Integers and decimals lose digits as doubles, so a range has only those that are sure.
FROM (SELECT path, is_time, amounts, changes,
        CASE WHEN is_time THEN CASE WHEN abs(least_delta) >= 10 * lakediff_day
            THEN round(least_delta / lakediff_day) * lakediff_day
            WHEN abs(least_delta) >= 10 * lakediff_hour THEN round(least_delta / lakediff_hour) * lakediff_hour
            WHEN abs(least_delta) >= 10 * lakediff_minute THEN round(least_delta / lakediff_minute) * lakediff_minute
            ELSE least_delta END ELSE try_cast(format_string('%.' || (6 - 1) || 'e',
              double(CASE WHEN is_float THEN least_delta ELSE transform(
                    array(pow(10, ceil(log10(greatest(least_slack, 1e-300))))),
                    _step -> try_cast(format_string('%.' || (15 - 1) || 'e',
                        double(rint(least_delta / _step) * _step)) AS DOUBLE))[0] END)) AS DOUBLE) END AS least_delta,
        CASE WHEN is_time THEN CASE WHEN abs(most_delta) >= 10 * lakediff_day THEN round(most_delta / lakediff_day) * lakediff_day
            WHEN abs(most_delta) >= 10 * lakediff_hour THEN round(most_delta / lakediff_hour) * lakediff_hour
            WHEN abs(most_delta) >= 10 * lakediff_minute THEN round(most_delta / lakediff_minute) * lakediff_minute
            ELSE most_delta END ELSE try_cast(format_string('%.' || (6 - 1) || 'e',
              double(CASE WHEN is_float THEN most_delta ELSE transform(array(pow(10, ceil(log10(greatest(most_slack, 1e-300))))),
                    _step -> try_cast(format_string('%.' || (15 - 1) || 'e',
                        double(rint(most_delta / _step) * _step)) AS DOUBLE))[0] END)) AS DOUBLE) END AS most_delta
      FROM counts
      WHERE amounts >= 3 AND (least_delta <> 0 OR most_delta <> 0) AND shifted < changes
        AND (abs(least_delta) < double('Infinity')) AND (abs(most_delta) < double('Infinity'))
        AND (is_float OR abs(least_delta) >= 100 * least_slack AND abs(most_delta) >= 100 * most_slack))));
CREATE OR REPLACE TEMPORARY VIEW diff_findings AS SELECT inline(session.lakediff_findings);

-- The most common pairs of values. Masked values all look alike, and are left out.
SET VARIABLE lakediff_findings = session.lakediff_findings
  || (SELECT CAST(collect_list(struct(*)) AS ARRAY<STRUCT<path STRING, kind STRING, message STRING, detail STRING, matches BIGINT,
    total BIGINT, estimate BOOLEAN, flag STRING, segment STRING>>) FROM (
WITH common AS (
  SELECT path, old_value, new_value, min(changes) AS total, min(old_class) AS old_class, min(new_class) AS new_class,
         row_number() OVER (PARTITION BY path ORDER BY count(*) DESC, old_value, new_value) AS turn
  FROM lakediff_finding_sample WHERE kind = 'changed' AND old_value IS DISTINCT FROM new_value
  GROUP BY path, old_value, new_value HAVING count(*) >= greatest(2, least(min(changes), 500) / 50)
)
SELECT p.path, 'common_pair', 'often', concat(
  coalesce(if(p.old_class = 'text', ('\'' || replace(p.old_value, '\'', '\'\'') || '\''), p.old_value), 'NULL'), ' → ',
  coalesce(if(p.new_class = 'text', ('\'' || replace(p.new_value, '\'', '\'\'') || '\''), p.new_value), 'NULL')),
       count(*), total, false, '', ''
FROM common AS p JOIN lakediff_finding_cells AS c ON c.path = p.path AND c.kind = 'changed'
  AND c.old_value IS NOT DISTINCT FROM p.old_value AND c.new_value IS NOT DISTINCT FROM p.new_value
WHERE turn <= 3 GROUP BY p.path, p.old_value, p.old_class, p.new_value, p.new_class, total));
CREATE OR REPLACE TEMPORARY VIEW diff_findings AS SELECT inline(session.lakediff_findings);

-- A value that holds far more than its share of the differences is a finding, unless chance could well explain it:
-- the surprise is a log-likelihood ratio.
SET VARIABLE lakediff_findings = session.lakediff_findings
  || (SELECT CAST(collect_list(struct(*)) AS ARRAY<STRUCT<path STRING, kind STRING, message STRING, detail STRING, matches BIGINT,
    total BIGINT, estimate BOOLEAN, flag STRING, segment STRING>>) FROM (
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
FROM ranked WHERE turn = 1));
CREATE OR REPLACE TEMPORARY VIEW diff_findings AS SELECT inline(session.lakediff_findings);

-- Changes that are only in how a value is written, with the flag that removes them.
SET VARIABLE lakediff_findings = session.lakediff_findings
  || (SELECT CAST(collect_list(struct(*)) AS ARRAY<STRUCT<path STRING, kind STRING, message STRING, detail STRING, matches BIGINT,
    total BIGINT, estimate BOOLEAN, flag STRING, segment STRING>>) FROM (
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
  SELECT path, changes, 'null_marker' AS kind, 'NULL against' AS message, ('\'' || replace(own, '\'', '\'\'') || '\'') AS detail,
         CASE WHEN other_holds = 'text' THEN '' ELSE side END AS side,
         CASE WHEN holds = 'text' THEN concat('nullif(', reference, ', ', 'r' || ('\'' || replace(own, '\'', '\'\'') || '\''),
             ')') END AS expression
  FROM sided WHERE (holds = 'text' AND other IS NULL OR holds = 'csv' AND coalesce(other, '') = '')
    AND own IN ('\\N', 'NULL', 'null', 'NA', 'N/A', '#N/A', 'None', 'NaN', 'nan')
  UNION ALL
  SELECT path, changes, 'unit_sign', 'equal without the sign', sign, side,
         CASE WHEN is_fraction THEN concat('replace(', reference, ', ', ('\'' || replace('%', '\'', '\'\'') || '\''), ', ',
             ('\'' || replace('e-2', '\'', '\'\'') || '\''), ')')
              ELSE concat('translate(', reference, ', ', ('\'' || replace(marks, '\'', '\'\'') || '\''), ', ',
                ('\'' || replace(kept, '\'', '\'\'') || '\''), ')') END
  FROM (SELECT *, sign = '%' AND (replace(own, '%', '') RLIKE r'^-?(0|[1-9]\d*)(\.\d+)?\z'
      AND if(other_holds IN ('text', 'csv'), replace(own, '%', '') || 'e-2' = other,
        other_holds <> 'other' AND length(replace(own, '%', '')) < 16
        AND try_cast(replace(own, '%', '') || 'e-2' AS DOUBLE) = try_cast(other AS DOUBLE))) AS is_fraction,
               CASE WHEN has_decimal_comma THEN concat(',', sign, '. ') ELSE sign || ', ' END AS marks,
               CASE WHEN has_decimal_comma THEN '.' ELSE '' END AS kept
        -- A comma that cannot be between thousands is the column's decimal mark.
        FROM (SELECT *, bool_or(regexp_extract(own, '[.].*,|^[^0-9]*0,|,([0-9]{1,2}|[0-9]{4,})[^0-9,]*$', 0) <> '')
                          OVER (PARTITION BY path, side) AS has_decimal_comma
              FROM (SELECT *, regexp_extract(own, '[$€£¥₹%]', 0) AS sign FROM sided WHERE holds IN ('text', 'csv'))
              WHERE sign <> ''))
  WHERE is_fraction OR (translate(own, marks, kept) RLIKE r'^-?(0|[1-9]\d*)(\.\d+)?\z'
    AND if(other_holds IN ('text', 'csv'), translate(own, marks, kept) || '' = other,
      other_holds <> 'other' AND length(translate(own, marks, kept)) < 16
      AND try_cast(translate(own, marks, kept) || '' AS DOUBLE) = try_cast(other AS DOUBLE)))
    AND NOT (has_decimal_comma AND regexp_extract(own, '[.][0-9]{0,2}([^0-9]|$)', 0) <> '')
)
SELECT path, kind, message, detail, count(*), changes, false,
       CASE WHEN expression IS NULL THEN '--null ' || transform(array(substr(detail, 2, length(detail) - 2)),
           _word -> if(_word RLIKE r'^[\w.,=%+-]+\z', _word,
             if(contains(_word, '\'') AND NOT contains(_word, '!'), '"' || regexp_replace(_word, r'[$`"\\]', r'\\$0') || '"',
               '\'' || replace(_word, '\'', '\'\\\'\'') || '\'')))[0]
            ELSE concat('--set', side, ' ', transform(array(path || '=' || expression),
                _word -> if(_word RLIKE r'^[\w.,=%+-]+\z', _word,
                  if(contains(_word, '\'') AND NOT contains(_word, '!'), '"' || regexp_replace(_word, r'[$`"\\]', r'\\$0') || '"',
                    '\'' || replace(_word, '\'', '\'\\\'\'') || '\'')))[0]) END, ''
FROM (SELECT path, changes, kind, message, detail, expression, CASE WHEN expression IS NOT NULL THEN side END AS side
  FROM remedies)
GROUP BY path, changes, kind, message, detail, side, expression
HAVING count(*) >= least(3, changes / 2)));
CREATE OR REPLACE TEMPORARY VIEW diff_findings AS SELECT inline(session.lakediff_findings);

SELECT * FROM diff_summary;
