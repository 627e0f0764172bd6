SELECT status, sum(amount) AS revenue FROM orders WHERE amount >= 20 GROUP BY status;
