"""A solution, with no negative part, of linear equations in exact fractions."""

from collections.abc import Sequence

from flint import fmpq

Row = Sequence[fmpq]


def solution(rows: Sequence[Row], order: Sequence[int]) -> list[fmpq] | None:
    """Each row is coefficients and then its total. `order` ranks the unknowns, and picks a vertex.

    This is the first phase of the simplex method, with Bland's rule.
    """
    table = [[-x for x in row] if row[-1] < 0 else list(row) for row in rows]
    rank = {column: i for i, column in enumerate(order)}
    basis: list[int | None] = [None] * len(table)
    while True:
        unmet = [row for row, column in zip(table, basis, strict=True) if column is None]
        if all(row[-1] == 0 for row in unmet):
            values = {column: row[-1] for row, column in zip(table, basis, strict=True)}
            return [values.get(column, fmpq(0)) for column in range(len(order))]
        column = next((j for j in order if sum(row[j] for row in unmet) > 0), None)
        if column is None:
            return None
        _, _, leaving = min(
            (row[-1] / row[column], i - len(table) if basis[i] is None else rank[basis[i]], i)  # type: ignore[index]
            for i, row in enumerate(table)
            if row[column] > 0
        )
        pivot = [x / table[leaving][column] for x in table[leaving]]
        for i, row in enumerate(table):
            if scale := row[column]:
                table[i] = [x - scale * y for x, y in zip(row, pivot, strict=True)]
        table[leaving], basis[leaving] = pivot, column
