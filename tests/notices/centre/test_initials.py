import pytest

from noticebar.notices.rendering import initials


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("grace", "G"),
        (" Ada King Lovelace ", "AL"),
        ("E\u0301mile (Zola)", "E\u0301Z"),
        ("山田 太郎", "山"),
        ("ليلى حسن", "ل"),
        ("👩‍🚀", "👩‍🚀"),
        ("", ""),
    ],
)
def test_initials_are_whole_letters(name, expected):
    assert initials(name) == expected
