"""Makes property tests draw the same examples, whichever tests ran before, however slowly."""

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

settings.register_profile(
    "steady", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("steady")


@pytest.fixture(scope="session", autouse=True)
def _no_constants_from_loaded_modules():
    """Even with `derandomize`, Hypothesis draws on the literals of every local module loaded.

    No setting turns that off.
    """
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(providers, "_get_local_constants", providers.Constants)
        yield
