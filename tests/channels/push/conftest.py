import pytest

from noticebar.testing import run_background_work


@pytest.fixture
def app(make_app, push_service):
    return make_app(NOTICEBAR_PUSH_ORIGINS=push_service.origin)


@pytest.fixture
def wait(app, clock):
    """wait(minutes=1) lets the time pass, and then runs the background work."""

    def wait(**span):
        run_background_work(app)
        clock.advance(**span or {"seconds": 20})
        run_background_work(app)

    return wait
