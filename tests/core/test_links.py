import pytest

from noticebar.core.links import safe_link


@pytest.mark.parametrize(
    "url", ["https://a.org/x?y#z", "HTTP://A.org", "mailto:a@a.org", "/", "/x"]
)
def test_web_mail_and_local_links_are_kept(url):
    assert safe_link(f" {url}\n") == url


@pytest.mark.parametrize(
    "url",
    [
        "javascript:x",
        "java\nscript:x",
        "data:,",
        "//a.org",
        "/\\a.org",
        "/\t/a.org",
        "x",
        "",
        7,
        None,
    ],
)
def test_any_other_is_dropped(url):
    assert safe_link(url) is None
