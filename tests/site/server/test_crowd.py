import resource
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from benchmarks import crowd
from noticebar.core.settings import Settings
from tests.support.databases import only_on
from tests.support.live import PATIENCE, publish

TABS = 2_000
GOING_AWAY = (1001).to_bytes(2)


@pytest.fixture
def many_files():
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, TABS + 1_000), hard))
    yield
    resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))


# There the tabs and the pages compete for a pool of connections.
@only_on("postgres")
def test_after_a_restart_a_crowd_of_tabs_comes_back_together_while_pages_are_served(
    make_site, database_url, many_files, monkeypatch
):
    monkeypatch.setattr(crowd, "_AT_ONCE", TABS)
    usual_wait = Settings().database_wait_seconds
    site = make_site(
        database_url=database_url, sockets_per_user=TABS, database_wait_seconds=usual_wait
    )
    names = [site.add_user(name) for name in ("ada", "grace")]
    port = site.serve(seconds_to_finish=500).server.port
    browsers = [site.http_session(name) for name in names]
    cookies = [f"noticebar_session={each.cookies['noticebar_session']}" for each in browsers]
    cookies *= TABS // len(cookies)
    statuses, all_back = Counter(), Event()

    def browse(browser):
        while not all_back.wait(0.25):
            page = browser.get(f"{site.url}/notifications", timeout=PATIENCE, allow_redirects=False)
            statuses[page.status_code] += 1

    with crowd.Crowd(port, "/live/socket") as before:
        # The next process knows nothing of these, so a few stand for all.
        before.connect(cookies[:100])
        site.server.process.terminate()
        assert site.server.process.wait(PATIENCE) == 0
        assert all(tab.socket.recv(65_536).endswith(GOING_AWAY) for tab in before.clients)
    site.server.start()

    with crowd.Crowd(port, "/live/socket") as after, ThreadPoolExecutor() as pool:
        browsing = pool.map(browse, browsers)
        try:
            # This fails at the first handshake that is refused, or socket that is closed.
            after.connect(cookies)
        finally:
            all_back.set()
        list(browsing)
        with site.app():
            publish("Welcome back")
        after.wait_for(b"Welcome back", after.clients)

    assert statuses.keys() == {200}
    assert statuses[200] > len(browsers)
    assert " error " not in site.server.output()
