"""The laws: a file or a folder for each family.

Every law is a `Law`, and nearly every one a `DiscreteLaw` or a `ContinuousLaw`; those are in
`base`. `KernelLaw` builds a discrete law from balls and exact fractions, and `FactorialLaw` builds
those from a mass that is a power over factorials.
"""
