"""Keeps a value that is printed as text from reordering the sentence around it.

It uses Unicode's isolates rather than <bdi>, since they also work in subjects, labels and pushes.
"""

import html
import re
from collections.abc import Iterable, Iterator
from typing import TypeVar

import regex
from markupsafe import Markup, escape

Text = TypeVar("Text", bound=str)

_OPEN, _CLOSE = "\N{FIRST STRONG ISOLATE}", "\N{POP DIRECTIONAL ISOLATE}"
_OPEN_IN = {"ltr": "\N{LEFT-TO-RIGHT ISOLATE}", "rtl": "\N{RIGHT-TO-LEFT ISOLATE}"}
_OTHER = {"ltr": "rtl", "rtl": "ltr"}
_LETTER = {"ltr": regex.compile(r"\p{bc=L}"), "rtl": regex.compile(r"[\p{bc=R}\p{bc=AL}]")}
_AGAINST = {
    "ltr": regex.compile(r"[\p{bc=R}\p{bc=AL}\p{bc=AN}\p{Bidi_Control}]"),
    "rtl": regex.compile(r"[\p{bc=L}\p{Bidi_Control}]"),
}
_LINE = regex.compile(r"\P{bc=B}+")
_ISOLATES = re.compile("[\u2066-\u2069]")
_ISOLATED = regex.compile("[\u2066-\u2068](?:[^\u2066-\u2069]++|(?R))*+\u2069")
_TAG = re.compile(
    r"(<!--.*?-->|<(?:script|style|textarea)\b.*?</(?:script|style|textarea)>"
    r"""|<[/a-z](?:"[^"]*"|'[^']*'|[^'">])*>)""",
    re.DOTALL | re.IGNORECASE,
)
_BLOCK_TAG = re.compile(r"</?(?:br|p|div|[dou]l|li|d[dt]|t[dh]|h[1-6]|pre|blockquote)\b", re.I)
# While a sentence is worked on, these stand for a tag, and for a character of a value.
_INLINE, _BLOCK, _TAKEN = "\x00", "\x01", "\x02"


def isolated(text: Text, direction: str) -> Text:
    """For a sentence that runs in `direction`. Unchanged, unless the text runs the other way."""
    if not _AGAINST[direction].search(text):
        return text

    def one_line(line: regex.Match[str]) -> str:
        whole = _balanced(line[0])
        needed = _AGAINST[direction].search(whole) and not _ISOLATED.fullmatch(whole)
        return f"{_OPEN}{whole}{_CLOSE}" if needed else whole

    # An isolate ends with its line.
    return type(text)(_LINE.sub(one_line, text))


def direction_of(own_words: str, page_direction: str) -> str:
    """A sentence runs the page's way, unless it was not translated into the page's script."""
    other = _OTHER[page_direction]
    is_foreign = not _LETTER[page_direction].search(own_words) and _LETTER[other].search(own_words)
    return other if is_foreign else page_direction


def running(sentence: Text, direction: str) -> Text:
    """For a page that runs the other way: the sentence, made to run in `direction`."""
    letters = sentence.strip().strip(_INLINE)
    has_firm_ends = _LETTER[direction].match(letters) and _LETTER[direction].match(letters[-1])
    if has_firm_ends and not _AGAINST[direction].search(letters):
        return sentence
    return type(sentence)(f"{_OPEN_IN[direction]}{sentence}{_CLOSE}")


def with_values_isolated(text: str, values: Iterable[str], page_direction: str) -> str:
    """Finished text, with isolates around those of `values` that it holds and that need them."""
    if not _AGAINST[page_direction].search(text):
        return text
    longest_first = sorted({value.strip() for value in values} - {""}, key=len, reverse=True)
    return _BLOCK.join(
        _sentence(each, longest_first, page_direction) for each in text.split(_BLOCK)
    )


def in_html(markup: Markup, values: Iterable[str], page_direction: str) -> Markup:
    """Like `with_values_isolated`. Tags and their attributes stay as they are."""
    if page_direction == "ltr" and markup.isascii():
        return markup
    parts = _TAG.split(str(markup))
    marks = [_BLOCK if _BLOCK_TAG.match(tag) else _INLINE for tag in parts[1::2]]
    pieces = zip(parts[::2], [*marks, ""], strict=True)
    text = "".join(html.unescape(piece) + mark for piece, mark in pieces)
    changed = with_values_isolated(text, values, page_direction)
    if changed == text:
        return markup
    parts[::2] = map(escape, re.split(f"[{_INLINE}{_BLOCK}]", changed))
    return Markup("".join(parts))


def _sentence(text: str, values: list[str], page_direction: str) -> str:
    own_words, spans = text, []
    for value in values:
        if found := list(_places(value, own_words)):
            spans += found
            own_words = _blanked(own_words, found)
    done = [match.span() for match in _ISOLATED.finditer(own_words)]
    own_words = _blanked(own_words, done)
    spans = [span for span in spans if not any(start < span[0] < end for start, end in done)]
    is_bare_value = len(spans) == 1 and not own_words.strip(f"{_TAKEN}{_INLINE} \n")
    if is_bare_value and page_direction == "rtl" and running(text, "ltr") == text:
        return text
    direction, position = direction_of(own_words, page_direction), 0
    pieces: list[str] = []
    for start, end in sorted(spans):
        pieces += text[position:start], isolated(text[start:end], direction)
        position = end
    sentence = "".join(pieces) + text[position:]
    return sentence if direction == page_direction else running(sentence, direction)


def _places(value: str, text: str) -> Iterator[tuple[int, int]]:
    start = text.find(value)
    while start >= 0:
        end = start + len(value)
        # A short value, such as "in", may also be a part of one of the sentence's own words.
        neighbours = text[max(start - 1, 0) : start] + text[end : end + 1]
        if _AGAINST["ltr"].search(value) or not _LETTER["ltr"].search(neighbours):
            yield start, end
        start = text.find(value, end)


def _blanked(text: str, spans: list[tuple[int, int]]) -> str:
    characters = list(text)
    for start, end in spans:
        characters[start:end] = _TAKEN * (end - start)
    return "".join(characters)


def _balanced(text: str) -> str:
    # An isolate that the text leaves open, or closes unopened, would break out of ours.
    depth = 0

    def kept(mark: re.Match[str]) -> str:
        nonlocal depth
        if mark[0] == _CLOSE and depth == 0:
            return ""
        depth += -1 if mark[0] == _CLOSE else 1
        return mark[0]

    return _ISOLATES.sub(kept, text) + _CLOSE * depth
