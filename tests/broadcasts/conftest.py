import pytest

from tests.support.browser import open_tab


@pytest.fixture
def visit(serve_host, new_device):
    """visit(user, path, **device) gives a tab on a device of its own."""
    server = serve_host()

    def tab_of(user, path="/", **options):
        device = new_device(**options)
        if user:
            device.request.get(f"{server.url}/as/{user}")
        return open_tab(device, server.url + path)

    return tab_of
