"""A kind is one template, `noticebar/kinds/<kind>.html`, whose `{% set %}` lines declare it."""

import json
import logging
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import timedelta
from pathlib import Path
from typing import Any

from jinja2 import Environment, Template, nodes
from pydantic import BaseModel

from noticebar.core.fields import Name
from noticebar.core.folders import TEMPLATES
from noticebar.core.links import safe_link
from noticebar.core.locales import closest, locale_named
from noticebar.core.runtime import Runtime, runtime
from noticebar.notices.kind_environment import for_kinds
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
    #: Only its producer or its expiry ends it.
    sticky: bool = False
    #: A payload for the gallery.
    example: dict[str, Any] = {}


@dataclass(frozen=True)
class Kind:
    name: str
    category: str
    window: timedelta
    asks: bool
    banner: bool
    sticky: bool
    example: dict[str, Any]
    #: None for a kind whose template is missing or broken.
    template: Template | None = None
    #: The template's `level` line alone, which may read `data`.
    level_line: Template | None = None
    #: Its `category_label` line alone.
    label_line: Template | None = None
    #: Those of `<kind>.<locale>.html`, by locale. Their constants do not count.
    translated: Mapping[str, "Kind"] = field(default_factory=dict)
    #: Its sentence says how many people or events there were.
    counts: bool = False
    #: The payload's fields that the template reads, and those that it makes into links.
    fields: frozenset[str] = frozenset()
    link_fields: frozenset[str] = frozenset()
    #: It came with Noticebar, and an app may never send it.
    optional: bool = False

    def in_locale(self, locale: str) -> "Kind":
        found = self.translated and closest(locale, self.translated)
        return self.translated[found[0]] if found else self

    def dropped_link(self, payload: str) -> str | None:
        """For the delivery log: why a link in the payload will not be shown."""
        data = (json.loads(payload) or {}) if self.link_fields else {}
        for name in sorted(self.link_fields):
            if data.get(name) and not safe_link(data[name]):
                return (
                    f"the link in {name} was dropped: it is not a local path, and its scheme is "
                    "not http, https, mailto, tel, sms or one of NOTICEBAR_LINK_SCHEMES"
                )
        return None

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


class _Registry:
    def __init__(self, current: Runtime) -> None:
        self._app = current.app
        self._kinds: dict[str, Kind] | None = None
        self._files: dict[str, Kind] = {}

    def kinds(self) -> dict[str, Kind]:
        host = self._app.jinja_env
        if self._kinds is None or (host.auto_reload and self._is_outdated()):
            environment = for_kinds(host)
            self._files = {name: _load(environment, name) for name in self._names()}
            self._kinds = _with_translations(self._files)
        return self._kinds

    def _names(self) -> list[str]:
        paths = self._app.jinja_env.list_templates()
        return sorted(
            path.removeprefix(_FOLDER).removesuffix(_SUFFIX)
            for path in paths
            if path.startswith(_FOLDER) and path.endswith(_SUFFIX)
        )

    def _is_outdated(self) -> bool:
        kinds = self._files
        return list(kinds) != self._names() or not all(
            kind.template and kind.template.is_up_to_date for kind in kinds.values()
        )


def _with_translations(files: dict[str, Kind]) -> dict[str, Kind]:
    """`reply.de` is a translation if there is a kind `reply`. Otherwise it is a kind."""
    kinds: dict[str, Kind] = {}
    for file, kind in files.items():
        name, _, suffix = file.rpartition(".")
        locale = locale_named(suffix) or ""
        if name not in kinds or locale.lower() != suffix.replace("-", "_").lower():
            kinds[file] = kind
        elif kind.template:
            base = kinds[name]
            translated = {**base.translated, locale: kind}
            kinds[name] = replace(base, translated=translated, fields=base.fields | kind.fields)
    return kinds


def _load(environment: Environment, name: str) -> Kind:
    path = _FOLDER + name + _SUFFIX
    try:
        assert environment.loader
        source, filename, _ = environment.loader.get_source(environment, path)
        tree = environment.parse(source, path)
        lines: dict[str, Any] = {
            node.target.name: node
            for node in tree.body
            if isinstance(node, nodes.Assign) and isinstance(node.target, nodes.Name)
        }
        constants = {
            key: lines[key].node.as_const() for key in _Declared.model_fields & lines.keys()
        }
        level, label = (
            environment.from_string(nodes.Template([lines[key]])) if key in lines else None
            for key in ("level", "category_label")
        )
        return Kind(
            name,
            **vars(_Declared(**constants)),
            template=environment.get_template(path),
            level_line=level,
            label_line=label,
            counts=any(map(_is_a_count, tree.find_all(nodes.Getattr))),
            fields=_fields_in(tree.find_all((nodes.Getattr, nodes.Getitem))),
            link_fields=_fields_in(_links_in(tree)),
            optional=name != "message" and Path(filename or "").is_relative_to(TEMPLATES),
        )
    except nodes.Impossible:
        log.error("In %s, %s must be constants", path, ", ".join(_Declared.model_fields))
    except Exception:
        log.exception("The template %s cannot be used", path)
    return _without_template(name)


def _is_a_count(read: nodes.Getattr) -> bool:
    return read.node == nodes.Name("notice", "load") and read.attr in ("who", "actor_count")


def _links_in(tree: nodes.Template) -> Iterator[nodes.Node]:
    """The expressions that are given as a `url`, of the notice or of a button."""
    for line in tree.find_all(nodes.Assign):
        if line.target == nodes.Name("url", "store"):
            yield line.node
    yield from (pair.value for pair in tree.find_all(nodes.Pair) if pair.key == nodes.Const("url"))


def _fields_in(expressions: Iterable[nodes.Node]) -> frozenset[str]:
    """The names in those that are `data.name` or `data["name"]`."""
    names = set()
    for expression in expressions:
        match expression:
            case nodes.Getattr(node=nodes.Name(name="data"), attr=name):
                names.add(name)
            case nodes.Getitem(node=nodes.Name(name="data"), arg=nodes.Const(value=str(name))):
                names.add(name)
    return frozenset(names)


def _without_template(name: str) -> Kind:
    return Kind(name, **vars(_Declared()))


def all_kinds() -> dict[str, Kind]:
    return runtime().service(_Registry).kinds()


def kind_named(name: str) -> Kind:
    return all_kinds().get(name) or _without_template(name)


def categories() -> list[str]:
    return sorted({kind.category for kind in all_kinds().values()} | {"general"})
