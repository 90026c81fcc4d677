"""Cache keys. Flask-Caching's own use `repr`, under which two large arrays collide and 1 differs from 1.0."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from types import MethodType
from typing import Any

import numpy as np
import xxhash
from flask import g, has_request_context

from services.process import code_version

_KEY = "_stage_key"


def call_key(function: Callable[..., Any], args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> str:
    text = f"{code_version()} {_canonical(function)} {_canonical(args)} {_canonical(sorted(kwargs.items()))}"
    return key_prefix() + xxhash.xxh3_128_hexdigest(text.encode(errors="backslashreplace"))


def set_key_prefix(prefix: str) -> None:
    """All that this request computes from now on can be found by it, and so be deleted."""
    if has_request_context():
        g.key_prefix = prefix


def key_prefix() -> str:
    return g.get("key_prefix", "") if has_request_context() else ""


def label(value: Any, key: str) -> None:
    """Let a dataclass be known by this key in later keys, so that it is never hashed."""
    if _takes_label(value):
        object.__setattr__(value, _KEY, key)


def labelled(result: Any, key: str) -> Any:
    """A copy is labelled: the original may be reachable another way, where its key must not depend on what has run."""
    if _takes_label(result):
        label(result := copy.copy(result), key)
    return result


def _takes_label(value: Any) -> bool:
    return is_dataclass(value) and hasattr(value, "__dict__") and not hasattr(value, _KEY)


@cache
def _field_names(kind: type) -> tuple[str, ...]:
    return tuple(each.name for each in fields(kind))


def _canonical(value: Any) -> str:
    if hasattr(type(value), "__dataclass_fields__"):
        kind: type = type(value)
        return getattr(value, _KEY, None) or _canonical([kind, *(getattr(value, name) for name in _field_names(kind))])
    match value:
        case float() | np.floating():
            return str(int(value)) if value.is_integer() else repr(float(value))
        case str():
            return repr(str(value))
        case None | bool() | np.bool_():
            return str(value)
        case bytes():
            return f"bytes{xxhash.xxh3_128_hexdigest(value)}"
        case int() | np.integer():
            return str(value)
        case tuple() | list():
            return f"[{','.join(map(_canonical, value))}]"
        case np.ndarray() if value.dtype != object:
            return f"{value.dtype.str}{value.shape}{xxhash.xxh3_128_hexdigest(value.tobytes())}"
        case np.ndarray():
            return f"object{value.shape}{_canonical(value.tolist())}"
        case Mapping():  # in order, which a result can depend on
            return f"{{{_canonical(list(value.items()))}}}"
        case MethodType():
            return _canonical([value.__func__, value.__self__])
    if callable(value) and "<" not in getattr(value, "__qualname__", "<"):  # a lambda's name does not identify it
        return f"{value.__module__}.{value.__qualname__}"
    raise TypeError(f"a stage cannot be keyed on a {type(value).__name__}")
