-- lakediff program, version 1, for DuckDB
--   left:    before.parquet
--   right:   after.parquet
--   options: --key id --exclude address.zip --unordered items=sku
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
SELECT * FROM (
  SELECT f.id, CASE WHEN f.address IS NOT NULL THEN struct_pack(city := f.address.city) END AS address,
         f.tags, f.stock, f.items
  FROM read_parquet('before.parquet', hive_partitioning = false, can_have_nan = true) AS f
);
CREATE OR REPLACE TEMPORARY VIEW right_rows AS
SELECT * FROM (
  SELECT f.id, CASE WHEN f.address IS NOT NULL THEN struct_pack(city := f.address.city) END AS address,
         f.tags, f.stock, f.items
  FROM read_parquet('after.parquet', hive_partitioning = false, can_have_nan = true) AS f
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

-- A float in its shortest spelling.
CREATE OR REPLACE TEMPORARY MACRO lakediff_float_text(_x) AS
  CASE WHEN isfinite(_x) THEN CAST(_x AS VARCHAR)
       WHEN isnan(_x) THEN 'NaN' WHEN _x > 0 THEN 'Infinity' WHEN _x < 0 THEN '-Infinity' END;

-- Text as a JSON string.
CREATE OR REPLACE TEMPORARY MACRO lakediff_json_string(_x) AS coalesce(CAST(to_json(_x) AS VARCHAR), 'null');

-- JSON has no numbers for NaN and the infinities.
CREATE OR REPLACE TEMPORARY MACRO lakediff_float_json(_x) AS
  CASE WHEN isfinite(_x) THEN CAST(_x AS VARCHAR) ELSE lakediff_json_string(lakediff_float_text(_x)) END;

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

-- A file's statistics can be wrong, so DuckDB must not reason from them.
SET disabled_optimizers = 'statistics_propagation,join_filter_pushdown,late_materialization';

-- With a problem there is no summary, even in a shell that goes on after an error.
CREATE OR REPLACE TEMPORARY TABLE lakediff_problems (message VARCHAR);

-- The script is right only for the columns that it was printed for, and with DuckDB's own functions.
INSERT INTO lakediff_problems
SELECT lakediff_column_problem('left_rows', column_name, column_type, was) AS message
FROM (DESCRIBE left_rows)
FULL JOIN (VALUES ('id', 'BIGINT'), ('address', typeof(NULL::STRUCT(city VARCHAR))),
  ('tags', typeof(NULL::VARCHAR[])), ('stock', typeof(NULL::MAP(VARCHAR, INTEGER))),
  ('items', typeof(NULL::STRUCT(sku VARCHAR, price DOUBLE)[]))) AS printed(column_name, was) USING (column_name)
WHERE message IS NOT NULL;
INSERT INTO lakediff_problems
SELECT lakediff_column_problem('right_rows', column_name, column_type, was) AS message
FROM (DESCRIBE right_rows)
FULL JOIN (VALUES ('id', 'BIGINT'), ('address', typeof(NULL::STRUCT(city VARCHAR))),
  ('tags', typeof(NULL::VARCHAR[])), ('stock', typeof(NULL::MAP(VARCHAR, INTEGER))),
  ('items', typeof(NULL::STRUCT(sku VARCHAR, price DOUBLE)[]))) AS printed(column_name, was) USING (column_name)
WHERE message IS NOT NULL;
INSERT INTO lakediff_problems
SELECT 'the macro ' || function_name || ' hides DuckDB''s own of that name; drop it' FROM (
  SELECT function_name FROM system.main.duckdb_functions()
  QUALIFY NOT internal AND system.main.in_search_path(database_name, schema_name)
    AND system.main.bool_or(internal) OVER (PARTITION BY system.main.lower(function_name)));
-- The views do not show the files' own columns. If you point them at other files, name those here too.
INSERT INTO lakediff_problems
SELECT lakediff_column_problem('before.parquet', column_name, column_type, was) AS message
FROM (DESCRIBE FROM read_parquet('before.parquet', hive_partitioning = false))
FULL JOIN (VALUES ('id', 'BIGINT'), ('address', typeof(NULL::STRUCT(city VARCHAR, zip VARCHAR))),
  ('tags', typeof(NULL::VARCHAR[])), ('stock', typeof(NULL::MAP(VARCHAR, INTEGER))),
  ('items', typeof(NULL::STRUCT(sku VARCHAR, price DOUBLE)[]))) AS printed(column_name, was) USING (column_name)
WHERE message IS NOT NULL;
INSERT INTO lakediff_problems
SELECT lakediff_column_problem('after.parquet', column_name, column_type, was) AS message
FROM (DESCRIBE FROM read_parquet('after.parquet', hive_partitioning = false))
FULL JOIN (VALUES ('id', 'BIGINT'), ('address', typeof(NULL::STRUCT(city VARCHAR, zip VARCHAR))),
  ('tags', typeof(NULL::VARCHAR[])), ('stock', typeof(NULL::MAP(VARCHAR, INTEGER))),
  ('items', typeof(NULL::STRUCT(sku VARCHAR, price DOUBLE)[]))) AS printed(column_name, was) USING (column_name)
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
         l.id AS old_id, l.address AS old_address, l.tags AS old_tags, l.stock AS old_stock,
         l.items AS old_items,
         r.id AS new_id, r.address AS new_address, r.tags AS new_tags, r.stock AS new_stock,
         r.items AS new_items,
         -- To leave a column out of the comparison, write false in place of its test.
         l.address IS DISTINCT FROM r.address AS differs_address,
         l.tags IS DISTINCT FROM r.tags AS differs_tags,
         CASE WHEN cardinality(l.stock) IS DISTINCT FROM cardinality(r.stock) THEN true
              WHEN l.stock IS NOT DISTINCT FROM r.stock THEN false
              ELSE list_contains(list_transform(lakediff_pair_by_key(map_entries(l.stock), map_entries(r.stock),
                  list_transform(map_entries(l.stock), lambda _item1: {key: (_item1).key, tie: 0}),
                  list_transform(map_entries(r.stock), lambda _item1: {key: (_item1).key, tie: 0})), lambda _pair1:
                CASE WHEN (_pair1).old_at IS NULL OR (_pair1).new_at IS NULL THEN true
                     ELSE (_pair1).old.value IS DISTINCT FROM (_pair1).new.value END), true) END AS differs_stock,
         CASE WHEN array_length(l.items) IS DISTINCT FROM array_length(r.items) THEN true
              WHEN l.items IS NOT DISTINCT FROM r.items THEN false
              ELSE list_contains(list_transform(lakediff_pair_by_key(l.items, r.items,
                  list_transform(l.items, lambda _item1: {key: (CASE WHEN (_item1) IS NOT NULL THEN (_item1).sku END),
                      tie: (_item1)}),
                  list_transform(r.items, lambda _item1: {key: (CASE WHEN (_item1) IS NOT NULL THEN (_item1).sku END),
                      tie: (_item1)})), lambda _pair1:
                CASE WHEN (_pair1).old_at IS NULL OR (_pair1).new_at IS NULL THEN true
                     ELSE (_pair1).old IS DISTINCT FROM (_pair1).new END), true) END AS differs_items
  FROM (SELECT *, true AS _found FROM left_rows) AS l
  FULL JOIN (SELECT *, true AS _found FROM right_rows) AS r
    ON l.id IS NOT DISTINCT FROM r.id)
WHERE change <> 'changed' OR differs_address OR differs_tags OR differs_stock OR differs_items;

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
    CASE WHEN differs_address
      THEN CASE WHEN old_address IS NULL OR new_address IS NULL
        THEN [lakediff_cell('address', 'address', 'changed', 'json',
            CASE WHEN old_address IS NOT NULL THEN CASE WHEN old_address IS NULL THEN 'null'
                ELSE concat('{', '"city":', lakediff_json_string(old_address.city), '}') END END, 'json',
            CASE WHEN new_address IS NOT NULL THEN CASE WHEN new_address IS NULL THEN 'null'
                ELSE concat('{', '"city":', lakediff_json_string(new_address.city), '}') END END)]
      ELSE flatten([
        CASE WHEN old_address.city IS DISTINCT FROM new_address.city
          THEN [lakediff_cell('address', 'address.city', 'changed', 'text', old_address.city, 'text', new_address.city)] END
      ]) END END,
    CASE WHEN differs_tags
      THEN CASE WHEN old_tags IS NULL OR new_tags IS NULL
        THEN [lakediff_cell('tags', 'tags', 'changed', 'json',
            CASE WHEN old_tags IS NOT NULL THEN coalesce(
                '[' || array_to_string(list_transform(old_tags, lambda _shown1: lakediff_json_string((_shown1))), ',') || ']',
                'null') END, 'json', CASE WHEN new_tags IS NOT NULL
              THEN coalesce('[' || array_to_string(list_transform(new_tags, lambda _shown1: lakediff_json_string((_shown1))), ',')
                || ']', 'null') END)]
      ELSE flatten(list_transform(lakediff_pair_in_order(old_tags, new_tags), lambda _pair1:
        CASE WHEN (_pair1).new_at IS NULL
          THEN [lakediff_cell('tags', 'tags' || '[' || (coalesce((_pair1).new_at, (_pair1).old_at) - 1) || ']', 'removed', 'text',
              (_pair1).old, '', NULL)]
        WHEN (_pair1).old_at IS NULL
          THEN [lakediff_cell('tags', 'tags' || '[' || (coalesce((_pair1).new_at, (_pair1).old_at) - 1) || ']', 'added', '', NULL,
              'text', (_pair1).new)]
        WHEN (_pair1).old IS DISTINCT FROM (_pair1).new
          THEN [lakediff_cell('tags', 'tags' || '[' || (coalesce((_pair1).new_at, (_pair1).old_at) - 1) || ']', 'changed', 'text',
              (_pair1).old, 'text', (_pair1).new)] END)) END END,
    CASE WHEN differs_stock
      THEN CASE WHEN old_stock IS NULL OR new_stock IS NULL
        THEN [lakediff_cell('stock', 'stock', 'changed', 'json',
            CASE WHEN old_stock IS NOT NULL THEN coalesce(
                '{' || array_to_string(list_transform(map_entries(old_stock),
                    lambda _shown1: lakediff_json_string((_shown1).key) || ':' || coalesce(CAST((_shown1).value AS VARCHAR),
                      'null')), ',') || '}', 'null') END, 'json', CASE
              WHEN new_stock IS NOT NULL THEN coalesce('{' || array_to_string(
                  list_transform(map_entries(new_stock), lambda _shown1:
                    lakediff_json_string((_shown1).key) || ':' || coalesce(CAST((_shown1).value AS VARCHAR), 'null')), ',')
                || '}', 'null') END)]
      ELSE flatten(list_transform(lakediff_pair_by_key(map_entries(old_stock), map_entries(new_stock),
          list_transform(map_entries(old_stock), lambda _item1: {key: (_item1).key, tie: 0}),
          list_transform(map_entries(new_stock), lambda _item1: {key: (_item1).key, tie: 0})), lambda _pair1:
        CASE WHEN (_pair1).new_at IS NULL
          THEN [lakediff_cell('stock', 'stock' || '[' || lakediff_json_string(
                CASE WHEN (_pair1).new_at IS NULL THEN (_pair1).old.key ELSE (_pair1).new.key END) || ']', 'removed', 'number',
              CAST((_pair1).old.value AS VARCHAR), '', NULL)]
        WHEN (_pair1).old_at IS NULL
          THEN [lakediff_cell('stock', 'stock' || '[' || lakediff_json_string(
                CASE WHEN (_pair1).new_at IS NULL THEN (_pair1).old.key ELSE (_pair1).new.key END) || ']', 'added', '', NULL,
              'number', CAST((_pair1).new.value AS VARCHAR))]
        WHEN (_pair1).old.value IS DISTINCT FROM (_pair1).new.value
          THEN [lakediff_cell('stock', 'stock' || '[' || lakediff_json_string(
                CASE WHEN (_pair1).new_at IS NULL THEN (_pair1).old.key ELSE (_pair1).new.key END) || ']', 'changed', 'number',
              CAST((_pair1).old.value AS VARCHAR), 'number', CAST((_pair1).new.value AS VARCHAR))] END)) END END,
    CASE WHEN differs_items
      THEN CASE WHEN old_items IS NULL OR new_items IS NULL
        THEN [lakediff_cell('items', 'items', 'changed', 'json',
            CASE WHEN old_items IS NOT NULL THEN coalesce(
                '[' || array_to_string(list_transform(old_items,
                    lambda _shown1: CASE WHEN (_shown1) IS NULL THEN 'null'
                      ELSE concat('{', '"sku":', lakediff_json_string((_shown1).sku), ',"price":',
                        lakediff_float_json(CAST((_shown1).price AS DOUBLE)), '}') END), ',') || ']', 'null') END, 'json',
            CASE WHEN new_items IS NOT NULL THEN coalesce(
                '[' || array_to_string(list_transform(new_items,
                    lambda _shown1: CASE WHEN (_shown1) IS NULL THEN 'null'
                      ELSE concat('{', '"sku":', lakediff_json_string((_shown1).sku), ',"price":',
                        lakediff_float_json(CAST((_shown1).price AS DOUBLE)), '}') END), ',') || ']', 'null') END)]
      ELSE flatten(list_transform(lakediff_pair_by_key(old_items, new_items,
          list_transform(old_items, lambda _item1: {key: (CASE WHEN (_item1) IS NOT NULL THEN (_item1).sku END), tie: (_item1)}),
          list_transform(new_items, lambda _item1: {key: (CASE WHEN (_item1) IS NOT NULL THEN (_item1).sku END), tie: (_item1)})),
            lambda _pair1:
        CASE WHEN (_pair1).new_at IS NULL
          THEN [lakediff_cell('items', 'items' || '[' || (coalesce((_pair1).new_at, (_pair1).old_at) - 1) || ']', 'removed',
              'json', CASE WHEN (_pair1).old IS NOT NULL THEN CASE WHEN (_pair1).old IS NULL THEN 'null'
                  ELSE concat('{', '"sku":', lakediff_json_string((_pair1).old.sku), ',"price":',
                    lakediff_float_json(CAST((_pair1).old.price AS DOUBLE)), '}') END END, '', NULL)]
        WHEN (_pair1).old_at IS NULL
          THEN [lakediff_cell('items', 'items' || '[' || (coalesce((_pair1).new_at, (_pair1).old_at) - 1) || ']', 'added', '',
              NULL, 'json', CASE WHEN (_pair1).new IS NOT NULL
                THEN CASE WHEN (_pair1).new IS NULL THEN 'null'
                  ELSE concat('{', '"sku":', lakediff_json_string((_pair1).new.sku), ',"price":',
                    lakediff_float_json(CAST((_pair1).new.price AS DOUBLE)), '}') END END)]
        WHEN (_pair1).old IS DISTINCT FROM (_pair1).new
          THEN CASE WHEN (_pair1).old IS NULL OR (_pair1).new IS NULL
            THEN [lakediff_cell('items', 'items' || '[' || (coalesce((_pair1).new_at, (_pair1).old_at) - 1) || ']', 'changed',
                'json', CASE WHEN (_pair1).old IS NOT NULL THEN CASE WHEN (_pair1).old IS NULL THEN 'null'
                    ELSE concat('{', '"sku":', lakediff_json_string((_pair1).old.sku), ',"price":',
                      lakediff_float_json(CAST((_pair1).old.price AS DOUBLE)), '}') END END, 'json',
                CASE WHEN (_pair1).new IS NOT NULL THEN CASE WHEN (_pair1).new IS NULL THEN 'null'
                    ELSE concat('{', '"sku":', lakediff_json_string((_pair1).new.sku), ',"price":',
                      lakediff_float_json(CAST((_pair1).new.price AS DOUBLE)), '}') END END)]
          ELSE flatten([
            CASE WHEN (_pair1).old.sku IS DISTINCT FROM (_pair1).new.sku
              THEN [lakediff_cell('items', 'items' || '[' || (coalesce((_pair1).new_at, (_pair1).old_at) - 1) || ']' || '.sku',
                  'changed', 'text', (_pair1).old.sku, 'text', (_pair1).new.sku)] END,
            CASE WHEN (_pair1).old.price IS DISTINCT FROM (_pair1).new.price
              THEN [lakediff_cell('items', 'items' || '[' || (coalesce((_pair1).new_at, (_pair1).old_at) - 1) || ']' || '.price',
                  'changed', 'number', lakediff_float_text(CAST((_pair1).old.price AS DOUBLE)), 'number',
                  lakediff_float_text(CAST((_pair1).new.price AS DOUBLE)))] END
          ]) END END)) END END
  ]) AS cells
  FROM lakediff_differing_rows WHERE change = 'changed');

-- The results.
CREATE OR REPLACE TEMPORARY VIEW diff_schema AS
SELECT column_path, kind, nullif(old_type, '') AS old_type, nullif(new_type, '') AS new_type
FROM (VALUES ('', '', '', '')) AS t(column_path, kind, old_type, new_type) WHERE false;

CREATE OR REPLACE TEMPORARY VIEW diff_removed AS
SELECT old_id AS id, old_address AS address, old_tags AS tags, old_stock AS stock,
       old_items AS items
FROM lakediff_differing_rows WHERE change = 'removed';

CREATE OR REPLACE TEMPORARY VIEW diff_added AS
SELECT new_id AS id, new_address AS address, new_tags AS tags, new_stock AS stock,
       new_items AS items
FROM lakediff_differing_rows WHERE change = 'added';

CREATE OR REPLACE TEMPORARY VIEW diff_changed AS
SELECT struct_pack(id := new_id) AS key,
       struct_pack(id := old_id, address := old_address, tags := old_tags, stock := old_stock,
         items := old_items) AS old_row,
       struct_pack(id := new_id, address := new_address, tags := new_tags, stock := new_stock,
         items := new_items) AS new_row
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
