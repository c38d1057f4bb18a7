"""Read LaTeX. Trusted: a misreading is a wrong verdict, so whatever is in doubt is refused."""
