"""Trusted: series with bounded remainders, and the limits that they give."""
