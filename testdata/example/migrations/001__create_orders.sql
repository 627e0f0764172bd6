CREATE TABLE orders (id INTEGER, price DECIMAL(8, 2));
INSERT INTO orders VALUES (1, 10), (2, 20);
