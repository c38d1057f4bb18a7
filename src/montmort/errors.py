"""The ways in which montmort refuses."""


class MontmortError(Exception):
    """Base of every deliberate refusal.

    >>> try:
    ...     mm.Poisson(rate=-1)
    ... except mm.MontmortError as error:
    ...     print(type(error).__name__)
    InvalidArgument
    """


class InvalidArgument(MontmortError, ValueError):
    """Bad input. The message gives the value and what is allowed.

    >>> mm.Binomial(n=10, p=1.5)
    Traceback (most recent call last):
    montmort.errors.InvalidArgument: p must be a number from 0 to 1, not 1.5
    """


class LimitExceeded(MontmortError, ValueError):
    """A sound request past a stated limit on size or work.

    >>> mm.Real("1/3").digits(10**9)
    Traceback (most recent call last):
    montmort.errors.LimitExceeded: ...
    """


class NotRational(MontmortError, ValueError):
    """A fraction was asked of a value that is not known to be one.

    >>> mm.Poisson(rate=1).pmf(0).fraction()
    Traceback (most recent call last):
    montmort.errors.NotRational: ...
    """


class Undecided(MontmortError, ArithmeticError):
    """Neither yes nor no could be certified.

    >>> bool(mm.derive.equal(1, 1, reason="taken on trust", by=mm.derive.cited))
    Traceback (most recent call last):
    montmort.errors.Undecided: CITED: 1 = 1...
    """
