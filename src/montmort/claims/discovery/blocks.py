"""Run the tagged Python blocks of a document, in order, as one module."""

import ast
import linecache
import sys
from collections.abc import Sequence
from dataclasses import replace
from types import ModuleType

from montmort import unread
from montmort.claims.define import Claim
from montmort.claims.discovery.contents import claims_among, raising
from montmort.claims.documents.marks import Block
from montmort.claims.places import Place
from montmort.errors import InvalidArgument


def claims_of_blocks(blocks: Sequence[Block]) -> dict[str, Claim]:
    """If a block raises, those after it are not run, and the error stands for all their claims."""
    module = ModuleType(f"montmort_claims_{abs(hash(blocks[0].place.path))}")
    module.__file__ = str(blocks[0].place.path.absolute())
    sys.modules[module.__name__] = module
    statements: list[ast.stmt] = []
    places: dict[str, Place] = {}
    for block in blocks:
        place = block.place
        # Each cell is a file of its own to Python, since each counts its lines from 1.
        file = f"{place.path}, cell {place.cell}" if place.cell else str(place.path)
        places[file] = place
        if place.cell:
            linecache.cache[file] = (0, None, block.code.splitlines(keepends=True), file)
        try:
            for statement in ast.parse("\n" * (place.line - 1) + block.code, file).body:
                place = place._replace(line=statement.lineno)
                _run(statement, file, module)
                statements.append(statement)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            place = place._replace(line=getattr(error, "lineno", None) or place.line)
            return {"tagged-code": replace(raising("The tagged code runs", error), origin=place)}
    claims = claims_among(module, ast.Module(statements, []))
    for each in claims.values():
        file, line = str(each.place[0]), each.place[1]
        if file in places:
            each.origin = places[file]._replace(line=line)
    return claims


def _run(statement: ast.stmt, file: str, module: ModuleType) -> None:
    with unread.watching() as dropped:
        exec(compile(ast.Module([statement], []), file, "exec"), vars(module))
    # Evidence that is given a name may yet be yielded by a claim.
    if dropped and isinstance(statement, ast.Expr):
        raise InvalidArgument("\n".join(dropped))
