"""Whether a simulation ran the same code as an enumeration."""

from montmort.definitions import Uses
from montmort.experiments.replay.reach import Reach


def shared_definition(uses: Uses) -> str | None:
    """A sentence for the report, if any function of the user's served both witnesses."""
    shared = {code for each in uses.simulated for code in Reach([each]).codes} & uses.enumerated
    if not shared:
        return None
    names = sorted({code.co_name for code in shared if code.co_name.isidentifier()})
    return (
        "The simulation and the enumeration share the definition of "
        f"{', '.join(names) or 'a lambda'}, so a mistake in it would mislead both alike."
    )
