-- The model as it is in production.
SELECT order_id, country, email,
       round(net * CASE country WHEN 'DE' THEN 1.19 WHEN 'FR' THEN 1.20 WHEN 'NL' THEN 1.21 ELSE 1 END, 2) AS total,
       TIMESTAMP '2026-03-01 06:00:00' AS built_at
FROM orders;
