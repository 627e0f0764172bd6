-- Applied with mixed line ends.
INSERT INTO orders VALUES (1);
INSERT INTO orders VALUES (2);
