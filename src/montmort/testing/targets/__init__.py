"""Laws as the tests see them: ours, tables and those of SciPy."""
