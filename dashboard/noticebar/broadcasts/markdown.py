"""A broadcast's message as HTML: emphasis, code, links and line breaks. All else stays text."""

from markdown_it import MarkdownIt
from markupsafe import Markup

from noticebar.core.links import safe_link


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return safe_link(url) is not None


_markdown = _Markdown("zero", {"breaks": True}).enable(
    ["emphasis", "backticks", "link", "autolink", "newline", "escape"]
)


def message_html(message: str) -> Markup:
    return Markup(_markdown.renderInline(message))
