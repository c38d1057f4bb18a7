"""The axioms of probability. Each checks its conditions."""
