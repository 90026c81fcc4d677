"""Cache keys. Flask-Caching's own use `repr`, under which two large arrays collide and 1 differs from 1.0."""

from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import xxhash

from services.process import code_version

_KEY = "_stage_key"


def call_key(function: Callable[..., Any], args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> str:
    text = f"{code_version()} {_canonical(function)} {_canonical(args)} {_canonical(kwargs)}"
    return xxhash.xxh3_128_hexdigest(text.encode(errors="backslashreplace"))


def label(result: Any, key: str) -> None:
    """Let a stage's result stand for itself in later keys, so that it is never hashed."""
    if is_dataclass(result) and not hasattr(result, _KEY):
        object.__setattr__(result, _KEY, key)


def _canonical(value: Any) -> str:
    match value:
        case None | str() | bool():
            return repr(value)
        case int() | np.integer():
            return str(value)
        case float() | np.floating():
            return str(int(value)) if value.is_integer() else repr(float(value))
        case tuple() | list():
            return f"[{','.join(map(_canonical, value))}]"
        case np.ndarray() if value.dtype != object:
            return f"{value.dtype}{value.shape}{xxhash.xxh3_128_hexdigest(value.tobytes())}"
        case Mapping():
            return f"{{{_canonical(sorted(value.items()))}}}"
    if callable(value) and "<" not in getattr(value, "__qualname__", "<"):  # a lambda's name does not identify it
        return f"{value.__module__}.{value.__qualname__}"
    if is_dataclass(value):
        return getattr(value, _KEY, None) or _canonical([type(value), *(getattr(value, f.name) for f in fields(value))])
    raise TypeError(f"a stage cannot be keyed on a {type(value).__name__}")
