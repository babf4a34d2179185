import pytest

from noticebar.core.links import safe_link
from noticebar.core.settings import SetupError, load_settings
from tests.support.databases import only_on

pytestmark = [only_on("sqlite"), pytest.mark.usefixtures("app")]


@pytest.mark.parametrize(
    "url",
    [
        "https://a.org/x?y#z",
        "HTTP://A.org",
        "mailto:a@a.org",
        "/",
        "/x",
        "tel:+15555550100",
        "SMS:5",
    ],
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
        "https:/a.org",
        "slack://channel?id=C1",
        "",
        7,
        None,
    ],
)
def test_any_other_is_dropped(url):
    assert safe_link(url) is None


def test_an_operator_can_allow_more_schemes(make_app):
    with make_app(NOTICEBAR_LINK_SCHEMES="Slack://, zoommtg:").app_context():
        assert safe_link("slack://channel?id=C1") == "slack://channel?id=C1"
        assert safe_link("zoommtg://join")
        assert safe_link("ftp://a.org") is None


@pytest.mark.parametrize("scheme", ["javascript", "JavaScript:", "vbscript", "data", "blob", "*"])
def test_but_never_one_that_runs_a_script(scheme):
    with pytest.raises(SetupError, match="NOTICEBAR_LINK_SCHEMES"):
        load_settings({"NOTICEBAR_LINK_SCHEMES": scheme})
