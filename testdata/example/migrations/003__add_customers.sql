CREATE TABLE customers (id INTEGER, name VARCHAR);
