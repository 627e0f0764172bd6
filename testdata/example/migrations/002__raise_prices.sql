ALTER TABLE orders ADD COLUMN currency VARCHAR;
UPDATE orders SET price = price * 1.1 WHERE price >= 20;
