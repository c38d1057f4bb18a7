"""The report's account of one object, as the Markdown that Jupyter renders."""

import base64
import re
from collections.abc import Iterable
from urllib.parse import quote

from montmort.claims.checked import Checked
from montmort.claims.define import Claim
from montmort.evidence import Evidence
from montmort.exhibits import Exhibit
from montmort.laws.base.law import Law
from montmort.report import laws, sections
from montmort.report import markdown as md
from montmort.text import upper_bound


def markdown_of(thing: object) -> str | None:
    layout = sections.Layout(folder="figures")
    blocks: Iterable[str]
    if isinstance(thing, Claim):
        thing = thing.check()
    if isinstance(thing, Checked):
        layout.places[thing.claim] = "", "figure"
        _anchor, *blocks = sections.claim_section(thing, layout, level=4)
        if rate := thing.result.false_alarm:
            blocks = [*blocks, f"Seed {thing.seed}; false-alarm rate at most {upper_bound(rate)}."]
    elif isinstance(thing, Law):
        shown = (sections.blocks_of(each, layout) for each in laws.exhibits(thing))
        blocks = [f"**{md.text(repr(thing))}**", *(block for each in shown for block in each)]
    elif isinstance(thing, Evidence | Exhibit):
        blocks = sections.blocks_of(
            thing.finding() if isinstance(thing, Evidence) else thing, layout
        )
    else:
        return None
    page = md.for_jupyter("\n\n".join(blocks))
    return _with_images(page, layout) if layout.figures else page


def _with_images(page: str, layout: sections.Layout) -> str:
    from montmort.report.figures import png

    images = {quote(name): base64.b64encode(png(each)) for name, each in layout.figures.items()}
    return re.sub(
        rf"(?<!\\)\]\(({'|'.join(map(re.escape, images))})\)",
        lambda link: f"](data:image/png;base64,{images[link[1]].decode()})",
        page,
    )
