"""The examples in the manual, for tests to run."""

from markdown_it import MarkdownIt

from tests.support.processes import ROOT


def code_blocks(page, language):
    """The fenced blocks of one language in a page, such as "docs/sending.md". There must be one."""
    tokens = MarkdownIt().parse((ROOT / page).read_text())
    blocks = [token.content for token in tokens if token.type == "fence" and token.info == language]
    assert blocks, f"{page} has no {language} example"
    return blocks
