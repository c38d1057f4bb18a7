"""Run a function once for each of its paths, and make sure that nothing else moved it."""
