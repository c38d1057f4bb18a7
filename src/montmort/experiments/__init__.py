"""The exact law of a user's function, found by running it down every branch.

`stand_ins` imitates the generators, `replay` runs a function on them once for each path and makes
sure that nothing else moved it, and `chains` does so for one step at a time.
"""
