"""Clicks whose outcome does not depend on how quickly the page or the server answers."""

from contextlib import contextmanager


def click_and_load(control):
    """Click, and wait until the page that this leads to has run its scripts.

    Playwright does not wait for a page that a script asks for, and the old one still takes clicks.
    """
    with control.page.expect_navigation():
        control.click()


@contextmanager
def answers_held(tab):
    """The tab's requests reach the server, but no answer comes until the block ends."""
    devtools = tab.context.new_cdp_session(tab)
    devtools.send("Network.enable")
    line = {"offline": False, "downloadThroughput": -1, "uploadThroughput": -1}
    devtools.send("Network.emulateNetworkConditions", line | {"latency": 600_000})
    yield
    devtools.send("Network.emulateNetworkConditions", line | {"latency": 0})


def centre_of(control):
    control.click(trial=True)
    box = control.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
