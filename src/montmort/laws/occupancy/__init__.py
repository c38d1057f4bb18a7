"""The laws of drawing with replacement, and the three routes to their values."""
