"""The facts that rendering depends on, apart from what is rendered.

A page takes them from its request. A push or a mail has no request, so it states them.
"""

from collections import ChainMap
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import tzinfo
from functools import lru_cache
from typing import Any

from flask import request
from jinja2 import Environment
from markupsafe import Markup
from werkzeug.sansio.utils import get_current_url

from noticebar.core import host_babel
from noticebar.core.locales import ENGLISH
from noticebar.core.runtime import Runtime, runtime

_KEY = "noticebar.render_context"


@dataclass(frozen=True, slots=True)
class RenderContext:
    """Recipients with equal contexts can share one rendering."""

    #: Where links lead.
    base_url: str
    #: The zone of times. With None they are in UTC, until the browser's script converts them.
    zone: tzinfo | None = None
    locale: str = ENGLISH


def render_context() -> RenderContext:
    # Every translated word asks, and an attribute is slow to read through the proxy.
    environ = request._get_current_object().environ  # type: ignore[attr-defined]
    if not environ.get(_KEY):
        # It imports modules that translate their own messages, and so import this one.
        from noticebar.core.locale_choice import locale_of_request

        base_url = _base_url(request.scheme, request.host, request.root_path)
        # The default comes first, for the error page of a host's hook that raises.
        environ[_KEY] = RenderContext(base_url, locale=runtime().settings.default_locale)
        if locale := locale_of_request():
            environ[_KEY] = RenderContext(base_url, locale=locale)
    context: RenderContext = environ[_KEY]
    return context


#: `request.url_root`, which is slow to work out. Bounded, since a request can name any host.
_base_url = lru_cache(maxsize=256)(get_current_url)


@contextmanager
def in_locale(locale: str) -> Iterator[None]:
    """Another language for a part of this request, such as a preview, or English for a log."""
    environ = request.environ
    before = environ.get(_KEY)
    environ[_KEY] = replace(before or RenderContext(request.url_root), locale=locale)
    try:
        with host_babel.forced(locale):
            yield
    finally:
        environ[_KEY] = before


@contextmanager
def rendering(current: Runtime, context: RenderContext) -> Iterator[None]:
    """Render in `context` for the block. It is a request from nobody, so url_for() works."""
    nobody = current.app.test_request_context(
        base_url=context.base_url, environ_overrides={_KEY: context}
    )
    nobody.push()
    try:
        with host_babel.forced(context.locale):
            yield
    finally:
        # A host's teardown hook may count on its before_request hooks, which have not run.
        with suppress(Exception):
            nobody.pop()


def render_fragment(template: str, **values: Any) -> Markup:
    """Render without the host's context processors, which a push or a mail could not run."""
    return Markup(runtime().service(_for_fragments).get_template(template).render(values))


def with_plain_globals(environment: Environment) -> Environment:
    """For an environment of our own, where no template is given globals after it is loaded.

    Jinja wraps each template's in a ChainMap. Going through that, at each render and each import,
    costs more than a small template does.
    """
    shared = environment.globals
    environment.make_globals = lambda own: ChainMap(own, shared) if own else shared  # type: ignore[method-assign, assignment]
    return environment


def _for_fragments(current: Runtime) -> Environment:
    return with_plain_globals(current.app.jinja_env.overlay())
