import pytest

from noticebar.core.runtime import runtime
from noticebar.core.settings import SetupError
from noticebar.operations import secret
from noticebar.operations.models import fingerprints
from tests.support.apps import rows


def test_the_first_secret_holds_until_another_is_adopted(app):
    database = runtime().database
    secret.claim(database, "first-secret")
    with pytest.raises(SetupError, match="NOTICEBAR_SECRET_KEY"):
        secret.claim(database, "second-secret")

    secret.adopt(database, "second-secret")

    secret.claim(database, "second-secret")
    assert secret.disagrees(database, "first-secret")
    assert "second-secret" not in str(rows(fingerprints))
