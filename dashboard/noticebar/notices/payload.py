"""A producer's data, as the JSON text that is stored."""

import json
from typing import Any

MAX_BYTES = 64 * 1024
MAX_DEPTH = 32
_TOO_DEEP = f"is nested more than {MAX_DEPTH} deep"
_encoder = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def encode_payload(data: object) -> str:
    """Raises ValueError, with the cause, for what cannot be stored and read back whole."""
    if data is not None and not isinstance(data, dict):
        raise ValueError(f"must be a JSON object, not {type(data).__name__}")
    try:
        text = _encoder.encode(data)
        size = len(text.encode())
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    except UnicodeEncodeError:
        raise ValueError("must not contain a lone surrogate") from None
    except (TypeError, ValueError) as error:
        raise ValueError(f"cannot be stored as JSON: {error}") from None
    if size > MAX_BYTES:
        raise ValueError(f"is {size:,} bytes, over the limit of 64 KiB")
    if text.count("{") + text.count("[") > MAX_DEPTH and _depth(data) > MAX_DEPTH:
        raise ValueError(_TOO_DEEP)
    return text


def _depth(data: object) -> int:
    depth, level = 0, [data]
    while containers := [value for value in level if isinstance(value, dict | list | tuple)]:
        depth += 1
        level = [child for container in containers for child in _children(container)]
    return depth


def _children(container: Any) -> Any:
    return container.values() if isinstance(container, dict) else container
