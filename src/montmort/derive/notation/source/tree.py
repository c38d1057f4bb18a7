"""A syntax tree, and what may be asked about its shape. The kinds of tree are in grammar.lark."""

from typing import Any

import lark

from montmort.derive.notation.source.pieces import Piece, Unreadable

Row = list[Any]
_SUFFIXES = {"'": "prime", "*": "^*"}


class Tree(lark.Tree[Any]):
    children: list[Any]

    def __init__(self, kind: str, children: list[Any]) -> None:
        # Lark gives the kind as a token, which is slow to compare.
        self.type = str(kind)
        super().__init__(self.type, children)

    @property
    def pieces(self) -> list[Piece]:
        return list(self.scan_values(lambda _: True))

    @property
    def only(self) -> "Tree":
        """The item of a list of one. Any other tree stands for itself."""
        return self.children[0] if self.data == "items" and len(self.children) == 1 else self

    @property
    def signs(self) -> list[Piece]:
        """The relations of a chain, or the words that join conditions."""
        return self.only.children[1::2] if self.only.data in ("chain", "logic") else []

    @property
    def sides(self) -> list["Tree"]:
        """What stands between the signs."""
        return self.only.children[::2] if self.signs else [self.only]

    @property
    def row(self) -> Row:
        """The factors and operators of a tree that is one term with no sign, or else nothing."""
        node = self.only
        if node.data == "sum" and len(node.children) == 1:
            node = node.children[0]
        return {"term": node.children, "factor": [node]}.get(node.data, [])

    @property
    def sole(self) -> Any:
        """The atom of a tree that is one factor with no script, or else None."""
        row = self.row
        return row[0].atom if len(row) == 1 and not row[0].marks else None

    @property
    def letter(self) -> "Tree | None":
        """The factor of a tree that is one letter, with at most a subscript, primes and stars."""
        row = self.row
        is_letter = len(row) == 1 and is_a(row[0].atom, "LETTER")
        return row[0] if is_letter and all(map(is_part_of_a_name, row[0].marks)) else None

    # The rest is asked of a factor, which is an atom with the marks and scripts that follow it.

    @property
    def atom(self) -> Any:
        return self.children[0]

    @property
    def marks(self) -> list[Any]:
        return self.children[1:]

    @property
    def above(self) -> "Tree | None":
        return self._script("above")

    @property
    def below(self) -> "Tree | None":
        return self._script("below")

    @property
    def index(self) -> str:
        """The subscript if it is one letter, or else nothing."""
        atom = self.below and self.below.sole
        return str(atom) if is_a(atom, "LETTER") else ""

    @property
    def stem(self) -> str:
        """A letter with its primes and stars."""
        suffixes = (_SUFFIXES[each] for each in self.marks if is_a(each, "MARK", *_SUFFIXES))
        return str(self.atom) + "".join(suffixes)

    @property
    def name(self) -> str:
        """The stem with its subscript."""
        if not (below := self.below):
            return self.stem
        return f"{self.stem}_{','.join(''.join(each.pieces) for each in below.children)}"

    def without(self, kind: str, *texts: str) -> "Tree":
        return Tree("factor", [each for each in self.children if not is_a(each, kind, *texts)])

    def _script(self, kind: str) -> "Tree | None":
        found = [each.children[0] for each in self.marks if each.type == kind]
        if len(found) > 1:
            raise Unreadable("two scripts stand in one place; add brackets", found[1])
        return found[0] if found else None


def is_a(node: Any, kind: str, *texts: str) -> bool:
    """Whether a tree or a piece is of this kind, and if any texts are given, has one of them."""
    return node is not None and node.type == kind and (not texts or node.value in texts)


def is_part_of_a_name(mark: Any) -> bool:
    return is_a(mark, "below") or is_a(mark, "MARK", *_SUFFIXES)


def factors_in(*trees: Any) -> list[Tree]:
    return [factor for tree in trees for factor in tree.find_data("factor")]
