"""What may be put for a random variable in a lemma."""

import sympy as sp

from montmort.derive.language.statements import exact
from montmort.derive.language.translation import Expr
from montmort.derive.probability.notation.variables import Declaration, Variable
from montmort.errors import InvalidArgument
from montmort.parameters import shown


def declaration_of(key: object) -> Declaration | None:
    """For a lone variable or a whole family."""
    if isinstance(key, Variable) and not key.indices:
        return key.declaration  # type: ignore[no-any-return]
    return key if isinstance(key, Declaration) else None


def standing_for(declaration: Declaration, value: object) -> Expr:
    """A function of the indices. A family may be given as another, or as a Python function."""
    indices = tuple(sp.Dummy("i", integer=True) for _ in declaration.sizes)
    if isinstance(value, Declaration):
        value = value[indices]
    elif indices and callable(value):
        value = value(*indices)
    elif indices:
        raise InvalidArgument(
            f"{shown(value)} cannot stand for the family {declaration.name}; give a family, or a "
            "function of the index such as lambda i: Y[i]**2"
        )
    return sp.Lambda(indices, exact(value))
