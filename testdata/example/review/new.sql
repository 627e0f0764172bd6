-- The change under review: the tax rates move to a table, and addresses are put in lower case.
SELECT order_id, country, lower(email) AS email,
       round(net * (1 + rate), 2) AS total,
       rate,
       TIMESTAMP '2026-03-02 09:30:00' AS built_at
FROM orders JOIN rates USING (country);
