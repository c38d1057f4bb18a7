"""The checks that several assertions share, and the result that they add up to."""
