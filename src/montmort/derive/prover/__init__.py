"""Trusted: the rules that show a term to be defined, and to have a sign, on a region."""
