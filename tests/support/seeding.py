"""Makes property tests draw the same examples, whichever tests ran before them."""

import pytest
from hypothesis.internal.conjecture import providers


@pytest.fixture(scope="session", autouse=True)
def _no_constants_from_loaded_modules():
    """Even with `derandomize`, Hypothesis draws on the literals of every local module loaded.

    No setting turns that off.
    """
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(providers, "_get_local_constants", providers.Constants)
        yield
