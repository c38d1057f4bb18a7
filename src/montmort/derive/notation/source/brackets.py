"""Settle what a grammar could not: which bars open and close, and where an integral ends."""

from collections.abc import Iterator
from itertools import islice, takewhile, zip_longest

from montmort.derive.notation.source.pieces import (
    CLOSING,
    ENDS_OPERAND,
    OPENING,
    STARTS_OPERAND,
    Piece,
    Unreadable,
    depths,
    has_relation,
    outermost,
    piece,
)
from montmort.errors import LimitExceeded

_MAX_BARS = 24
_IN_A_TERM = STARTS_OPERAND | ENDS_OPERAND | {"_LB", "BAR", "_ABOVE", "_BELOW", "TIMES", "SLASH"}


def with_evaluations(pieces: list[Piece]) -> list[Piece]:
    r"""F \Big|_a^b becomes [F]_a^b, where F is one term and opens its side."""
    result, starts = list[Piece](), [0]
    for each, following in zip_longest(pieces, pieces[1:]):
        if each.value == "|" and following and following.type == "_BELOW":
            outer = [x.type for x in outermost(result[starts[-1] :])]
            if not set(outer[1:]) <= _IN_A_TERM or "OPERATOR" in outer:
                raise Unreadable("put what this bar acts on in brackets, as in [F]_a^b", each)
            result.insert(starts[-1], piece("OPEN", "[", each.start_pos))
            result.append(piece("CLOSE", "]", each.start_pos))
            continue
        result.append(each)
        if each.type in OPENING:
            starts.append(len(result))
        elif each.type in CLOSING and len(starts) > 1:
            starts.pop()
        elif each.type == "RELATION":
            starts[-1] = len(result)
    return result


def with_bars(pieces: list[Piece]) -> list[Piece]:
    """Each plain bar becomes an opening one, a closing one or "given", if only one way fits."""
    result, levels = list(pieces), [list[int]()]
    for i, each in enumerate([*pieces, piece("CLOSE", "", None)]):
        if each.type in OPENING:
            levels.append([])
        elif each.type == "BAR":
            levels[-1].append(i)
        elif each.type in CLOSING and (len(levels) > 1 or i == len(pieces)):
            for run in _runs(pieces, levels.pop()):
                for place, kind in zip(run, _only_reading(pieces, run), strict=True):
                    result[place] = piece(kind, "|", pieces[place].start_pos, pieces[place].spaced)
    return result


def _runs(pieces: list[Piece], bars: list[int]) -> Iterator[list[int]]:
    """No pair of bars holds a relation, so each side of one is settled alone."""
    run: list[int] = []
    for place in bars:
        if run and has_relation(pieces[run[-1] : place]):
            yield run
            run = []
        run.append(place)
    yield from filter(None, [run])


def _only_reading(pieces: list[Piece], bars: list[int]) -> list[str]:
    if len(bars) > _MAX_BARS:
        raise LimitExceeded(rf"one side may have at most {_MAX_BARS} plain bars; use \lvert")

    def readings(done: list[str], depth: int) -> Iterator[list[str]]:
        if len(done) == len(bars) or depth > len(bars) - len(done):
            yield from [done] if not depth else []
            return
        place = bars[len(done)]
        before = pieces[place - 1].type if place else ""
        ended = (done[-1] if done and before == "BAR" else before) in ENDS_OPERAND
        after = pieces[place + 1].type if place + 1 < len(pieces) else ""
        starts = after in STARTS_OPERAND or after == "BAR"
        if ended and depth:
            yield from readings([*done, "CLOSE"], depth - 1)
        if starts or (after == "SIGN" and not (ended and depth)):
            yield from readings([*done, "OPEN"], depth + 1)
            if ended and not depth and "_GIVEN" not in done:
                yield from readings([*done, "_GIVEN"], depth)

    found = list(islice(readings([], 0), 2))
    if len(found) != 1:
        problem = "can be paired in two ways" if found else "do not pair up"
        raise Unreadable(rf"these bars {problem}; write \lvert and \rvert", pieces[bars[0]])
    return found[0]


def with_differentials(pieces: list[Piece]) -> list[Piece]:
    """The next dx closes each open integral. One in a numerator moves behind its fraction."""
    result = list(pieces)
    for start in reversed([i for i, each in enumerate(pieces) if each.type == "INTEGRAL"]):
        levels = takewhile(lambda level: level >= 0, depths(result[start:]))
        outer = [start + i for i, level in enumerate(levels) if level == 0]
        for number, i in enumerate(outer):
            if _is_differential(result, i):
                result[i : i + 2] = [_differential(result, i)]
                break
            if result[i].type == "FRAC" and len(outer) > number + 4:
                top, bottom = outer[number + 2], outer[number + 4]
                if top - 2 > i + 1 and _is_differential(result, top - 2):
                    result.insert(bottom + 1, _differential(result, top - 2))
                    alone = top - 2 == i + 2
                    result[top - 2 : top] = [piece("NUMBER", "1", result[i].start_pos)] * alone
                    break
        else:
            raise Unreadable("this integral has no differential, such as dx", result[start])
    return result


def _is_differential(pieces: list[Piece], i: int) -> bool:
    kinds = [each.type for each in pieces[i : i + 3]]
    return pieces[i].value == "d" and kinds[:2] == 2 * ["LETTER"] and "_ABOVE" not in kinds


def _differential(pieces: list[Piece], i: int) -> Piece:
    return piece("DIFFERENTIAL", pieces[i + 1].value, pieces[i].start_pos)
