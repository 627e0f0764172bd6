-- Its fourth statement failed, was corrected, and is where it resumes.
SELECT 1;
INSERT INTO orders VALUES (3);
SELECT 3;
INSERT INTO orders VALUES (4);
