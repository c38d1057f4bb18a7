"""The lazy number and its certified evaluation.

A `Real` is an expression graph. Each question (digits, a float, a sign) is answered by evaluating
the graph in Arb's ball arithmetic, with more bits until the answer is certain; zeros and ties fall
back on cancellation and exact rationals.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
