"""Who is better than whom: one model, and an estimator for each number of players."""
