"""Simulations that carry out the experiment itself, and know nothing of its law.

Each takes `trials`, `rng` and `executor`, and returns an array with one outcome a trial. Its
`counts` method returns how often each outcome came up instead, in constant memory.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
