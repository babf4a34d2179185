import pytest

KINDS = {
    "followed": "{{ notice.who }} followed you",
    "terms": '{% set sticky = true %}{% set url = "/" %}Accept the new terms',
}


@pytest.fixture
def kinds(tmp_path):
    """The settings that give an app the kinds `followed`, which has actors, and sticky `terms`."""
    folder = tmp_path / "own/noticebar/kinds"
    folder.mkdir(parents=True)
    for name, source in KINDS.items():
        (folder / f"{name}.html").write_text(source)
    return {"NOTICEBAR_TEMPLATES_DIR": tmp_path / "own"}
