"""Read samples in whatever form they come."""
