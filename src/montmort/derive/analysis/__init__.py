"""Trusted: the small checks that turn a proposal into the value of an integral or a sum."""
