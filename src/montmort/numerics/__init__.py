"""Certified sums and searches that the laws share. Nothing here knows of a law."""
