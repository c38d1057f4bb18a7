"""Trusted: terms, facts, their values at a point, and the way from SymPy and back."""
