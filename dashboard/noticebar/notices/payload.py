"""A producer's data, as the JSON text that is stored."""

import json
from dataclasses import fields, is_dataclass
from datetime import date, time
from typing import Annotated, Any

import flask
from pydantic import BeforeValidator, PlainSerializer

MAX_BYTES = 64 * 1024
MAX_DEPTH = 32
_TOO_DEEP = f"is nested more than {MAX_DEPTH} deep"


def encode_payload(data: object) -> str:
    """Raises ValueError, with the cause, for what cannot be stored and read back whole."""
    try:
        text = json.dumps(
            data, default=_as_json, ensure_ascii=False, allow_nan=False, separators=(",", ":")
        )
        size = len(text.encode())
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    except UnicodeEncodeError:
        raise ValueError("must not contain a lone surrogate") from None
    except Exception as error:
        # A lazy string or the app's JSON provider runs the host's code, which may raise anything.
        raise ValueError(f"cannot be stored as JSON: {error}") from None
    if data is not None and not text.startswith("{"):
        raise ValueError(f"must be a JSON object, not {type(data).__name__}")
    if size > MAX_BYTES:
        raise ValueError(f"is {size:,} bytes, over the limit of 64 KiB")
    if text.count("{") + text.count("[") > MAX_DEPTH and _depth(json.loads(text)) > MAX_DEPTH:
        raise ValueError(_TOO_DEEP)
    return text


#: Given as an object, held as its JSON text, and dumped as an object again.
Payload = Annotated[
    str, BeforeValidator(encode_payload), PlainSerializer(lambda text: json.loads(text))
]


def _as_json(value: object) -> object:
    """Whatever the app's own JSON makes of it, except for times: Flask writes HTTP dates."""
    if isinstance(value, date | time):
        return value.isoformat()
    if is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    return json.loads(flask.json.dumps(value))


def _depth(data: object) -> int:
    depth, level = 0, [data]
    while containers := [value for value in level if isinstance(value, dict | list)]:
        depth += 1
        level = [child for container in containers for child in _children(container)]
    return depth


def _children(container: Any) -> Any:
    return container.values() if isinstance(container, dict) else container
