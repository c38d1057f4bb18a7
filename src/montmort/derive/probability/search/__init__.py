"""Guesses and counterexamples. Nothing here can mark a step checked."""
