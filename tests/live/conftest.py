import pytest

from tests.support.browser import open_tab, wait_until_live


@pytest.fixture
def guarded_app(make_app):
    return make_app(WTF_CSRF_ENABLED=True)


@pytest.fixture
def open_as(guarded_app, serve_here, new_device):
    """open_as(user) gives a live tab on a new device; `device=` adds one to a device."""
    site = serve_here(guarded_app)

    def open_live(user=None, path="/", device=None, **options):
        device = device or new_device(**options)
        if user:
            device.request.get(f"{site.url}/as/{user}", max_redirects=0)
        tab = open_tab(device, site.url + path)
        wait_until_live(tab)
        return tab

    open_live.url = site.url
    return open_live
