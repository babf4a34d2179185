import pytest


@pytest.fixture
def app(mailing_app):
    return mailing_app
