"""Terms and facts in SymPy's clothing, so that a step can be handed on as an ordinary one."""

from collections.abc import Iterable
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from montmort.derive.language.facts import Fact
from montmort.derive.language.terms import Term
from montmort.derive.language.translation import Cases, Expr, Translator
from montmort.derive.probability.notation.variables import Inert


class _Carrier(sp.Basic):  # type: ignore[misc]
    """Its arguments are the symbols that it uses. `original` is what it is shown as."""

    content: Any
    original: Expr
    functions: dict[str, Expr]

    @classmethod
    def _holding(
        cls, content: Any, terms: Iterable[Term], source: Translator, original: Expr
    ) -> Any:
        free = frozenset().union(*(term.free for term in terms))
        made = sp.Basic.__new__(cls, *(s for s, x in source.symbols.items() if x.free & free))
        made.content, made.original, made.functions = content, original, source.functions
        return made

    def _open(self, translator: Translator) -> Any:
        for symbol in self.args:
            translator.term(symbol)
        translator.functions.update(self.functions)
        return self.content

    def _sympystr(self, printer: Any) -> str:
        return str(printer._print(self.original))


class Translated(_Carrier, Inert):
    @classmethod
    def of(cls, term: Term, source: Translator, original: Expr) -> Expr:
        return cls._holding(term, [term], source, original)

    def _hashable_content(self) -> tuple[str]:
        return (self.content.text,)

    def as_term(self, translator: Translator) -> Term:
        return self._open(translator)  # type: ignore[no-any-return]

    def _typeset(self, show: Any) -> str:
        return str(show(self.original))


class Known(_Carrier, Boolean):  # type: ignore[misc]
    @classmethod
    def of(cls, facts: Iterable[Fact], source: Translator, original: Expr) -> Expr:
        facts = list(facts)
        return cls._holding(facts, (fact.term for fact in facts), source, original)

    def _hashable_content(self) -> tuple[str]:
        return (repr([(term.text, sorted(signs)) for term, signs in self.content]),)

    def cases(self, translator: Translator, negated: bool) -> Cases:
        return [list(self._open(translator))]
