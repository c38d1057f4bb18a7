"""Sort what is on the page into statements, conditions on them, and notes beside them."""

import re
from dataclasses import dataclass, field
from itertools import dropwhile, groupby, pairwise

from montmort.derive.notation.source.pieces import (
    ENDS_OPERAND,
    STARTS_OPERAND,
    Piece,
    Unreadable,
    depths,
    has_relation,
    outermost,
    piece,
)

_GAPS = ("AMPERSAND", "QUAD", "_COMMA", "STOP", "COLON")
_CONDITION = re.compile(r"(and )?(for|if|when(ever)?|where|provided( that)?|with)\b ?")
_EQUATION_NUMBER = re.compile(r"\((\d+(\.\d+)*|\*+)\)")
_REASON = re.compile(r"(by|since|because|as|from|using|via)\b")
# A note with one of these may limit what the line says, and so cannot be passed over.
_HEDGE = re.compile(
    r"\b(for|if|iff|when|whenever|where|unless|with|provided|assuming|only|not|approx\w*|large"
    r"|small|hundred|thousand|[mb]illion|per ?cent|degrees?|bits?|implies|w\.?h\.?p)\b"
)
_WHICH_FORMULA = "this may be a condition on one formula or on all; check each on its own"


@dataclass
class Page:
    statements: list[list[Piece]] = field(default_factory=list)
    conditions: list[list[Piece]] = field(default_factory=list)
    notes: list[Piece] = field(default_factory=list)


def sorted_out(pieces: list[Piece]) -> Page:
    page, depth, is_one_row = Page(), 0, "ROW" not in _kinds(pieces)
    # For each condition, how many statements began above its row, and how many before it.
    counts: list[tuple[int, int]] = []
    for is_break, run in groupby(with_cases(pieces), lambda each: each.type == "ROW"):
        rest, set_off, above = [] if is_break else list(run), None, len(page.statements)
        while rest:
            body, gap, rest = _up_to_a_gap(rest, depth)
            if set_off is None and body:
                _continue_or_start(page, body, depth)
                depth = depths([*body, piece("END", "", None)], depth)[-1]
            elif body and not _EQUATION_NUMBER.fullmatch("".join(body)):
                page.statements.append(_unwrapped(body))
            set_off = any(each.type in ("AMPERSAND", "QUAD") for each in gap) or not body
            if rest and rest[0].type == "LOGIC" and rest[0].value == "and":
                rest = rest[1:]
            elif rest and _is_note(page, rest, set_off):
                break
            elif rest and (found := _condition(rest, is_one_row and not page.statements)):
                condition, rest = found
                page.conditions.append(condition)
                counts.append((above, len(page.statements)))
                set_off = set_off if page.statements else None
            elif rest and not body:
                raise Unreadable(f"the words {rest[0].value!r} are not read", rest[0])
    for condition, (above, before) in zip(page.conditions, counts, strict=True):
        if (0 < above < before or 0 < before < len(page.statements)) and "->" not in condition:
            raise Unreadable(_WHICH_FORMULA, condition[0] if condition else None)
    return page


def with_cases(pieces: list[Piece]) -> list[Piece]:
    """Inside `cases`, rows and columns are the grammar's, and "if" and commas are ornament."""
    result: list[Piece] = []
    inside = 0
    for each in pieces:
        inside += each.type == "_BEGIN_CASES"
        if inside and each.type in ("AMPERSAND", "ROW", "_END_CASES"):
            while result[-1].type in ("_COMMA", "STOP", "QUAD", "_ROW"):
                result.pop()
            kind = {"AMPERSAND": "_CELL", "ROW": "_ROW"}.get(each.type, each.type)
            result.append(piece(kind, each.value, each.start_pos))
        elif not (inside and each.type == "TEXT" and each.value in ("if", "for", "when")):
            result.append(each)
        inside -= inside > 0 and each.type == "_END_CASES"
    return result


def _up_to_a_gap(row: list[Piece], depth: int) -> tuple[list[Piece], list[Piece], list[Piece]]:
    """A gap is punctuation or a wide space between two operands, or the start of some words."""
    body: list[Piece] = []
    gap: list[Piece] = []
    for i, (each, level) in enumerate(zip(row, depths(row, depth), strict=True)):
        inside = level > 0 or each.type == "CLOSE"
        if each.type in _GAPS and not inside:
            gap.append(each)
            continue
        ended = bool(body) and body[-1].type in ENDS_OPERAND | {"BAR"}
        punctuated = any(other.type not in ("AMPERSAND", "QUAD") for other in gap)
        starts = each.type in STARTS_OPERAND | {"BAR", "UNKNOWN"}
        words = each.type in ("TEXT", "LOGIC") or (
            each.value == "(" and bool(gap or not body) and _kinds(row[i + 1 : i + 2]) == ["TEXT"]
        )
        named = each.type == "TEXT" and bool(body) and body[-1].value == "sim"
        if not inside and not named and (words or (gap and ended and starts)):
            return body, gap, row[i:]
        if ended and punctuated and each.type != "RELATION":
            return body, gap, row[i:]
        if each.type == "SIGN" and ended and gap and "RELATION" in _kinds(row[i:]):
            raise Unreadable("this sign may join two terms, or start another formula", each)
        if each.type not in ("AMPERSAND", "QUAD"):
            body += [*(other for other in gap if not ended and other.type == "_COMMA"), each]
            gap = []
    return body, gap, []


def _kinds(pieces: list[Piece]) -> list[str]:
    return [each.type for each in pieces]


def _continue_or_start(page: Page, row: list[Piece], depth: int) -> None:
    last = page.statements[-1] if page.statements else []
    unfinished = bool(last) and (depth > 0 or last[-1].type not in ENDS_OPERAND | {"BAR"})
    joins = bool(last) and row[0].type in ("RELATION", "SIGN", "TIMES", "SLASH")
    if row[0].value == "-" and not unfinished and has_relation(last) and has_relation(row):
        raise Unreadable("this sign may continue the line above, or start another formula", row[0])
    if unfinished and last[-1].type == "RELATION" and last[-1] == row[0]:
        last.pop()
    elif unfinished and joins and last[-1].type == row[0].type:
        raise Unreadable("the line above ends with an operator too; keep one of them", row[0])
    if unfinished or joins:
        last += row
    else:
        page.statements.append(row)


def _unwrapped(pieces: list[Piece]) -> list[Piece]:
    while pieces and pieces[-1].type in _GAPS:
        pieces = pieces[:-1]
    whole = len(pieces) > 2 and pieces[0].value in "([" and 0 not in depths(pieces)[1:-1]
    return pieces[1:-1] if whole and pieces[0].type == "OPEN" else pieces


def _is_note(page: Page, rest: list[Piece], set_off: bool) -> bool:
    """Words that justify a line, and take the rest of its row."""
    inside = _unwrapped(rest)
    if not inside or inside[0].type != "TEXT" or not page.statements:
        return False
    words = " ".join(each for each in inside if each.type == "TEXT").lower().lstrip("([ ")
    is_limit = words.startswith("as") and "->" in [each.value for each in inside]
    bracketed = inside != rest[: len(inside)] or inside[0][0] in "(["
    if is_limit or _HEDGE.search(words) or not (set_off or bracketed or _REASON.match(words)):
        return False
    if not (bracketed or _REASON.match(words)) and len(inside) > 1 and has_relation(inside):
        return False
    if _resumes(inside, bracketed):
        raise Unreadable(
            "the formula may go on after this note; move it to the line's end", rest[0]
        )
    text = " ".join(each for each in inside if each.type not in ("_LB", "_RB", *_GAPS))
    page.notes.append(piece("TEXT", text.strip("()[] "), rest[0].start_pos))
    return True


def _resumes(note: list[Piece], bracketed: bool) -> bool:
    """Whether mathematics follows its closing bracket, or a relation follows its words."""
    if not bracketed:
        return any(a in ("TEXT", *_GAPS) and b == "RELATION" for a, b in pairwise(_kinds(note)))
    after = dropwhile(lambda x: x.type != "TEXT" or not x.rstrip(".,").endswith((")", "]")), note)
    return any(x.type in ("RELATION", "SIGN") for x in after)


def _condition(
    rest: list[Piece], holds_the_formula: bool
) -> tuple[list[Piece], list[Piece]] | None:
    """A condition at the start of `rest`, and what follows it."""
    inside = _unwrapped(rest)
    if not inside or inside[0].type != "TEXT":
        return (inside, []) if has_relation(inside) and _is_plain_condition(inside) else None
    words = inside[0].lower().lstrip("([, ")
    if not (keyword := _CONDITION.match(words) or re.fullmatch("as", words)):
        raise Unreadable(f"the words {inside[0].value!r} may change what is said", inside[0])
    if inside[0] in inside[1:] and "=" in inside:  # a = b if c, d = e if f
        raise Unreadable(_WHICH_FORMULA, inside[0])
    if words != inside[0].lower() and inside[-1].strip(".,") in (")", "]"):
        inside = inside[:-1]
    extra = [piece("TEXT", more, inside[0].start_pos) for more in [words[keyword.end() :]] if more]
    end = next((i for i, each in enumerate(inside) if each.type == "COLON"), len(inside))
    if end == len(inside) and holds_the_formula:  # A comma may stand for the colon.
        last_gap = len(inside) - len(_clauses(inside)[-1]) - 1
        end = last_gap if last_gap > 0 and _is_plain_condition(inside[1:last_gap]) else end
    return extra + inside[1:end], inside[end + 1 :]


def _clauses(pieces: list[Piece]) -> list[list[Piece]]:
    """What stands between the gaps."""
    found: list[list[Piece]] = [[]]
    for each, level in zip(pieces, depths(pieces), strict=True):
        if each.type in _GAPS and not level:
            found.append([])
        else:
            found[-1].append(each)
    return found


def _is_plain_condition(pieces: list[Piece]) -> bool:
    """Such as `0 < p < 1` or `k = 0, 1, ..., n`, which nobody sets beside a formula as a claim."""
    has_dots = "DOTS" in _kinds(pieces)
    return all(_is_plain_clause(x, has_dots) for x in _clauses(pieces) if has_relation(x))


def _is_plain_clause(pieces: list[Piece], may_open_a_list: bool) -> bool:
    outer = outermost(pieces)
    relations = {each.value for each in outer if each.type == "RELATION"}
    if relations & {"in", "sim"} or (may_open_a_list and relations == {"="}):
        return True
    names = 0
    for each in outer:
        if each.type in ("RELATION", "LOGIC"):
            names = 0
        names += each.type == "LETTER"
        if names > 1 or each.type in ("FUNCTION", "OPERATOR", "OPEN", "_ABOVE", "INTEGRAL"):
            return False
    kinds = _kinds(pieces)
    hides_a_letter = kinds.count("LETTER") > _kinds(outer).count("LETTER")
    if hides_a_letter and ("FRAC" in kinds or "SQRT" in kinds):
        return False
    return relations <= {"<", "<=", ">", ">=", "!=", "->"}
