"""Trusted: normal forms, in which equal terms look alike."""
