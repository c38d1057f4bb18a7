"""What `where` declares: kinds of number, conditions, definitions and random variables."""
