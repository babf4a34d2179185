import pytest

from noticebar import notify

KINDS = {
    "quiet": '{% set banner = false %}{% set category = "build_reports" %}Build {{ data.n }}',
    "review": (
        '{% set category = "reviews" %}{% set asks = true %}{% set url = "/?review" %}'
        '{% set actions = [{"label": "Open review", "url": "/?action"}] %}Review {{ data.n }}'
    ),
    "followed": "{{ notice.who }} followed you",
    "terms": (
        "{% set sticky = true %}Accept the new terms"
        '{% set actions = [{"label": "Accept", "url": "/accept", "method": "post"}] %}'
    ),
    "raises": "{{ 1 // 0 }}",
}


@pytest.fixture
def kinds_folder(tmp_path):
    folder = tmp_path / "templates" / "noticebar" / "kinds"
    folder.mkdir(parents=True)
    for name, source in KINDS.items():
        (folder / f"{name}.html").write_text(source)
    return tmp_path / "templates"


@pytest.fixture
def app(make_app, kinds_folder):
    return make_app(NOTICEBAR_TEMPLATES_DIR=kinds_folder, NOTICEBAR_REQUIRED_CATEGORIES="reviews")


@pytest.fixture
def send(ada):
    """send(title) gives the id of a message to Ada."""

    def send(title="Hello", data=None, **options):
        return notify(ada.id, "message", {"title": title} | (data or {}), **options).id

    return send
