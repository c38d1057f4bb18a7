"""Collect claims as tests, give tests a fresh seed, and total the suite's false-alarm rate.

Every suite in the environment loads this. So it imports nothing heavy until montmort is used, and
its hook wrappers are of the old style, which every version of pluggy takes.
"""

import pytest

if int(pytest.__version__.partition(".")[0]) >= 7:
    # Each comes after those that it imports, or pytest would warn that it is already imported.
    pytest_plugins = [f"{__name__}.{part}" for part in ("replay", "collection", "summary")]
else:

    def pytest_report_header() -> str:
        return "montmort: this pytest is too old, so claims are not collected"
