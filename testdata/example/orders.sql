-- Writes the example that `make demo` compares. In this folder: duckdb < orders.sql
CREATE TABLE before AS FROM (VALUES
    (1, 'new',     24.90, {city: 'Lyon',   zip: '69001'}, ['gift']),
    (2, 'paid',   310.00, {city: 'Porto',  zip: '4000'},  ['bulk', 'fragile']),
    (3, 'paid',    18.50, {city: 'Leiden', zip: '2311'},  []),
    (4, 'shipped', 72.25, {city: 'Graz',   zip: '8010'},  ['fragile'])
) AS t(id, status, amount, address, tags);
COPY before TO 'before.parquet';

COPY (FROM (VALUES
    (2, 'paid',   310.00, {city: 'Porto',  zip: '4000'},  ['bulk', 'express'], 'EUR'),
    (3, 'shipped', 18.50, {city: 'Delft',  zip: '2311'},  [],                  'EUR'),
    (4, 'shipped', 72.25, {city: 'Graz',   zip: '8010'},  ['fragile'],         'EUR'),
    (5, 'new',      9.99, {city: 'Turku',  zip: '20100'}, [],                  'EUR')
) AS t(id, status, amount, address, tags, currency)) TO 'after.parquet';
