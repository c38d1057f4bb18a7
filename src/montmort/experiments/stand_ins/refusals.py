"""What no stand-in will do."""

from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

from montmort.experiments.walker import Walker

Class = TypeVar("Class", bound=type)

_SEEDS = "sets or reads the generator's state, so later draws would not be independent"
_STREAMS = "gives random bits that are not drawn through the generator; pass the generator itself"
_REASONS = {
    **dict.fromkeys(["seed", "getstate", "setstate", "get_state", "set_state"], _SEEDS),
    **dict.fromkeys(["spawn", "bit_generator", "_bit_generator"], _STREAMS),
}
_INFINITE = "cannot be enumerated, since it has no finite list of results; use simulate.run"


class StandIn:
    """The base of each stand-in. `_real` is a true generator, which checks arguments."""

    __slots__ = ()
    _walker: Walker

    def _spare_state(self) -> object:
        """The state of the true generator beneath, which only a draw that got past us can move."""
        raise NotImplementedError

    def __reduce_ex__(self, *_: object) -> NoReturn:
        self._walker.refuse("the generator is copied or pickled, and a copy would repeat its draws")

    __reduce__ = __getstate__ = __setstate__ = __reduce_ex__

    def __repr__(self) -> str:
        return f"<stand-in for {type(self).__name__}>"

    __str__ = __repr__


def refusing_the_rest(*kept: str) -> Callable[[Class], Class]:
    """Refuse each public method of the true class, but for those redefined or `kept`.

    So a method that a later release of the library adds is refused too.
    """

    def decorate(stand_in: Class) -> Class:
        *ours, true = (each for each in stand_in.__mro__[:-1] if each.__module__ != "_random")
        own = {name for each in ours for name in vars(each)} | set(kept)
        for name in set(dir(true)) - own:
            if name in _REASONS or not name.startswith("_"):
                refusal = _refusal(name)
                is_method = callable(getattr(true, name))
                setattr(stand_in, name, refusal if is_method else property(refusal))
        return stand_in

    return decorate


def _refusal(name: str) -> Callable[..., NoReturn]:
    def refuse(self: StandIn, *_: Any, **__: Any) -> NoReturn:
        self._walker.refuse(f"{name} {_REASONS.get(name, _INFINITE)}")

    return refuse
