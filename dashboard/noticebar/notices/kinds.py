"""A kind is one template, `noticebar/kinds/<kind>.html`, whose `{% set %}` lines declare it."""

import json
import logging
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from jinja2 import Environment, StrictUndefined, Template, UndefinedError, nodes
from pydantic import BaseModel

from noticebar.core.fields import Name
from noticebar.core.runtime import Runtime, runtime
from noticebar.core.web import flatten_globals
from noticebar.notices.models import Priority

log = logging.getLogger("noticebar")
LEVELS = ("info", "success", "warning", "error")
_FOLDER, _SUFFIX = "noticebar/kinds/", ".html"


class _Declared(BaseModel):
    """What delivery must know before any payload is rendered, so each is a constant."""

    category: Name = "general"
    #: Seconds in which another event joins the group.
    window: timedelta = timedelta(hours=24)
    #: It waits for an answer, which ranks it above ordinary notices in the banner.
    asks: bool = False
    banner: bool = True
    #: A payload for the gallery.
    example: dict[str, Any] = {}


@dataclass(frozen=True)
class Kind:
    name: str
    category: str
    window: timedelta
    asks: bool
    banner: bool
    example: dict[str, Any]
    #: None for a kind whose template is missing or broken.
    template: Template | None = None
    #: The template's `level` line alone, which may read `data`.
    level_line: Template | None = None

    def priority(self, payload: str) -> Priority:
        if not self.banner:
            return Priority.NONE
        if self._is_error(payload):
            return Priority.ERROR
        return Priority.ASKS if self.asks else Priority.ORDINARY

    def _is_error(self, payload: str) -> bool:
        if self.level_line is None:
            return False
        try:
            module = self.level_line.make_module({"data": json.loads(payload) or {}})
            return level_from(vars(module)["level"]) == "error"
        except Exception:
            # Rendering meets the same fault, and logs it.
            return False


def level_from(value: object) -> str:
    level = value.strip().lower() if isinstance(value, str) else None
    return level if level in LEVELS else "info"


class _MissingData(StrictUndefined):
    """May be tested with `{% if data.body %}`, but not printed."""

    def __bool__(self) -> bool:  # type: ignore[override]
        return False


def _refuse_null(value: object) -> object:
    if value is None:
        raise UndefinedError("a value that the template prints is null")
    return value


class _Registry:
    def __init__(self, current: Runtime) -> None:
        self._app = current.app
        self._kinds: dict[str, Kind] | None = None

    def kinds(self) -> dict[str, Kind]:
        host = self._app.jinja_env
        if self._kinds is None or (host.auto_reload and self._is_outdated()):
            environment = host.overlay(
                undefined=_MissingData, finalize=_refuse_null, autoescape=True, cache_size=400
            )
            flatten_globals(environment)
            self._kinds = {name: _load(environment, name) for name in self._names()}
        return self._kinds

    def _names(self) -> list[str]:
        paths = self._app.jinja_env.list_templates()
        return sorted(
            path.removeprefix(_FOLDER).removesuffix(_SUFFIX)
            for path in paths
            if path.startswith(_FOLDER) and path.endswith(_SUFFIX)
        )

    def _is_outdated(self) -> bool:
        kinds = self._kinds or {}
        return list(kinds) != self._names() or not all(
            kind.template and kind.template.is_up_to_date for kind in kinds.values()
        )


def _load(environment: Environment, name: str) -> Kind:
    path = _FOLDER + name + _SUFFIX
    try:
        assert environment.loader
        source = environment.loader.get_source(environment, path)[0]
        lines: dict[str, Any] = {
            node.target.name: node
            for node in environment.parse(source, path).body
            if isinstance(node, nodes.Assign) and isinstance(node.target, nodes.Name)
        }
        constants = {
            key: lines[key].node.as_const() for key in _Declared.model_fields & lines.keys()
        }
        level = lines.get("level")
        return Kind(
            name,
            **vars(_Declared(**constants)),
            template=environment.get_template(path),
            level_line=environment.from_string(nodes.Template([level])) if level else None,
        )
    except nodes.Impossible:
        log.error("In %s, %s must be constants", path, ", ".join(_Declared.model_fields))
    except Exception:
        log.exception("The template %s cannot be used", path)
    return _without_template(name)


def _without_template(name: str) -> Kind:
    return Kind(name, **vars(_Declared()))


def all_kinds() -> dict[str, Kind]:
    return runtime().service(_Registry).kinds()


def kind_named(name: str) -> Kind:
    return all_kinds().get(name) or _without_template(name)


def categories() -> list[str]:
    return sorted({kind.category for kind in all_kinds().values()} | {"general"})
