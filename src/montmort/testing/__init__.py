"""Assertions for random code, each with a false-alarm rate that is proved for every sample size.

A failure explains itself, and a pass says what it would have caught. Independence is part of what
is tested, wherever the samples come in order, except by the tests of means and by `same_law`.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
