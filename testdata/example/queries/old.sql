SELECT status, sum(amount) AS revenue FROM orders GROUP BY status;
