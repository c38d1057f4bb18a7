import os

import numpy as np
import pytest


@pytest.fixture
def rng():
    """Set TESTING_SEED to try these tests on other samples."""
    return np.random.default_rng(int(os.environ.get("TESTING_SEED", 0)))
