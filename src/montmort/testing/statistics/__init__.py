"""Bounds on chances that hold at every sample size."""
