import pytest

from noticebar.core.text import shortened


@pytest.mark.parametrize("character", ["🇫🇷", "👩‍👩‍👧", "e\u0301", "👍🏽", "नि", "x"])
def test_text_is_cut_between_whole_characters(character):
    for limit in range(1, 20):
        cut = shortened(character * 30, limit)

        assert cut == character * ((limit - 1) // len(character)) + "…"


def test_text_that_fits_is_left_alone():
    assert shortened("Bonjour 🇫🇷", 10) == "Bonjour 🇫🇷"
