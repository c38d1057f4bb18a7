"""Experiments that go by steps. Equal states are merged, so each state is explored once."""
