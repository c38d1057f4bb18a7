"""Rich display in Jupyter."""


class Displayed:
    """A notebook shows this as the report would."""

    __slots__ = ()

    def _repr_markdown_(self) -> str | None:
        from montmort.report.notebook import markdown_of

        return markdown_of(self)
