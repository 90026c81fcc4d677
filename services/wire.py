"""JSON for the browser: arrays travel as typed arrays, and parts that it already holds travel as a digest."""

import base64
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import orjson
import xxhash


@dataclass(frozen=True)
class Part:
    """Something that often stays the same from one reply to the next."""

    content: Any


def encode(reply: Any, held: set[str]) -> bytes:
    """`held` has the digests that the browser holds; those sent here are added to it."""

    def convert(value: Any) -> Any:
        if isinstance(value, Part):
            body = dump(value.content)
            digest = xxhash.xxh3_64_hexdigest(body)
            if digest in held:
                return {"$part": digest}
            held.add(digest)
            return {"$part": digest, "content": orjson.Fragment(body)}
        if isinstance(value, np.ndarray):
            return _typed_array(value)
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, Iterable):
            return list(value)
        raise TypeError(f"a {type(value).__name__} cannot be sent to the browser")

    def dump(value: Any) -> bytes:
        return orjson.dumps(value, default=convert, option=orjson.OPT_PASSTHROUGH_DATACLASS)

    return dump(reply)


def _typed_array(array: np.ndarray) -> Any:
    if array.dtype.kind not in "biuf":
        return array.tolist()
    if array.dtype.char not in "Bfd":
        array = array.astype(np.float64)
    return {"$array": array.dtype.char, "shape": array.shape, "base64": base64.b64encode(array.tobytes()).decode()}
