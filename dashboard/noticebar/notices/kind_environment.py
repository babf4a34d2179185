"""The Jinja environment of kinds: the host's own, but careful with what a payload lacks.

A missing or null value can be tested, as in `{% if data.note %}`, and never prints.
"""

from collections.abc import Callable
from typing import Any

from jinja2 import Environment, StrictUndefined, Undefined, UndefinedError

from noticebar.core.rendering import with_plain_globals
from noticebar.notices import kind_values


class _Missing(StrictUndefined):
    def __bool__(self) -> bool:  # type: ignore[override]
        return False

    def __repr__(self) -> str:
        # A list prints its items this way.
        return str(self)


class _Null(_Missing):
    def __eq__(self, other: object) -> bool:  # type: ignore[override]
        return other is None or isinstance(other, _Null)

    def __ne__(self, other: object) -> bool:  # type: ignore[override]
        return not self == other

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(None)


class _Method(_Missing):
    """`data.items` in a payload with no such key: missing as a value, but it can be called."""

    __slots__ = ("_method",)

    def __init__(self, method: Callable[..., Any], name: str) -> None:
        super().__init__(f"the payload has no {name!r}")
        self._method = method

    def __getattr__(self, name: str) -> Any:
        return getattr(self._method, name)

    def __call__(self, *arguments: Any) -> Any:
        result = self._method(*arguments)
        return _Null("a value that the template prints is null") if result is None else result


def for_kinds(host: Environment) -> Environment:
    environment = host.overlay(
        undefined=_Missing,
        finalize=_refuse_none,
        autoescape=True,
        cache_size=400,
        bytecode_cache=None,
    )
    environment.filters = {**host.filters, kind_values.FILTER: kind_values.note}
    environment.tests = {**host.tests, "none": is_null}

    def attribute(owner: Any, name: str) -> Any:
        if not isinstance(owner, dict):
            return Environment.getattr(environment, owner, name)
        if name in owner:
            return owner[name]
        found = Environment.getattr(environment, owner, name)
        return (
            found if isinstance(found, Undefined) or not callable(found) else _Method(found, name)
        )

    def compiled(source: Any, name: Any = None, filename: Any = None, *rest: Any) -> Any:
        if isinstance(source, str):
            source = kind_values.noting_values(environment.parse(source, name, filename))
        return type(environment).compile(environment, source, name, filename, *rest)

    environment.compile = compiled  # type: ignore[method-assign, assignment]
    # Jinja looks for a dict's own methods first, and a payload may well have a key "items".
    environment.getattr = attribute  # type: ignore[method-assign, assignment]
    return with_plain_globals(environment)


def with_nulls_guarded(value: Any, name: str = "data") -> Any:
    """A copy of a payload whose nulls cannot be joined, formatted or filtered into "None"."""
    if isinstance(value, dict):
        return {key: with_nulls_guarded(each, key) for key, each in value.items()}
    if isinstance(value, list):
        return [with_nulls_guarded(each, name) for each in value]
    return _Null(f"{name!r} is null") if value is None else value


def is_null(value: object) -> bool:
    return value is None or isinstance(value, _Null)


def _refuse_none(value: object) -> object:
    if value is None:
        raise UndefinedError("a value that the template prints is null")
    return value
