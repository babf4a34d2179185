"""Which parts of a kind's text are values, as opposed to the kind's own words.

A kind is rendered with its values unchanged, so that links and comparisons work. They are noted
as it reads them, and are then found again in the finished text, to be isolated there.
"""

from collections.abc import Iterator
from typing import Any

from jinja2 import nodes, pass_context
from jinja2.runtime import Context
from jinja2.visitor import NodeTransformer
from markupsafe import Markup

#: The name, in a kind's context, of the list that takes the values.
NOTED = "_nb_values"
FILTER = "nb_value"
# These put values into a sentence, so their result is no value.
_JOINERS = {"join", "format"}


def noting_values(tree: nodes.Template) -> nodes.Template:
    """Also for what a filter, a slice or a method makes of a value, such as `data.name|upper`."""
    sentences = {
        line.target.name
        for line in tree.find_all(nodes.Stmt)
        if isinstance(line, nodes.Assign | nodes.AssignBlock)
        and isinstance(line.target, nodes.Name)
        and not _source_of(getattr(line, "node", None))
    }
    _Noting(sentences).visit(tree)
    tree.set_environment(tree.environment)  # type: ignore[arg-type]
    return tree


@pass_context
def note(context: Context, value: object) -> object:
    # Markup, such as a time, is no text that could be found again.
    if isinstance(value, str) and not isinstance(value, Markup):
        context.get(NOTED, []).append(value)
    return value


def texts_in(payload: Any) -> Iterator[str]:
    if isinstance(payload, str):
        yield payload
    elif isinstance(payload, dict | list):
        for each in [*payload, *payload.values()] if isinstance(payload, dict) else payload:
            yield from texts_in(each)


class _Noting(NodeTransformer):
    def __init__(self, sentences: set[str]) -> None:
        self._sentences = sentences

    def visit(self, node: nodes.Node, *_arguments: Any, **_options: Any) -> nodes.Node:
        if isinstance(node, nodes.CallBlock):
            # Its call must stay a call.
            node.body = [self.visit(each) for each in node.body]
            return node
        source = None if isinstance(node, nodes.Name) else _source_of(node)
        if source is None or source in self._sentences:
            return self.generic_visit(node)
        return nodes.Filter(node, FILTER, [], [], None, None, lineno=node.lineno)


def _source_of(node: nodes.Node | None) -> str | None:
    """The variable that an expression is derived from: `data`, for `data.name[:20]|upper`."""
    match node:
        case nodes.Name(name=name):
            return name
        case nodes.Filter(name=name) | nodes.Getattr(attr=name) if name in _JOINERS:
            return None
        case nodes.Getattr() | nodes.Getitem() | nodes.Filter() | nodes.Call(node=nodes.Getattr()):
            return _source_of(node.node)
    return None
