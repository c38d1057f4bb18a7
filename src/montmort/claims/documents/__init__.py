"""Read the formulas, marks and tagged code of Markdown, TeX and notebooks. Nothing is run."""
