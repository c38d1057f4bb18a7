"""Random variables in a step. docs/probability.md lists the axioms that are trusted.

notation/ is what a user writes. rules/ turns it into facts for the prover, and is trusted.
search/ guesses bounds and looks for counterexamples, and can mark no step checked.
"""
