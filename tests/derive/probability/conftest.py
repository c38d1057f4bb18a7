import pytest

from montmort.derive.probability import attempts, proving, refuting


@pytest.fixture
def blind(monkeypatch):
    """No table is looked at, so that only the rules stand between a falsehood and `checked`."""
    monkeypatch.setattr(refuting, "refutation", lambda *_: None)
    monkeypatch.setattr(attempts, "GUESSING", 10_000)
    monkeypatch.setattr(attempts, "MAX_ALONE", 0)
    monkeypatch.setattr(proving, "BUDGET", 4000)
