"""Arrays in double precision, with a proved bound on every error, so that each rounds correctly."""
