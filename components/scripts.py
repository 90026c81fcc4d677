"""Building the standalone Python script that a lab exports."""

from textwrap import dedent, fill
from typing import Any

import numpy as np

from models.dataset import SPLIT_NAMES, Dataset


def script(title: str, imports: str, body: str, data: Dataset | None = None) -> str:
    """The lesson goes in `body`, which finds X_train, y_train, X_test and so on, and prints `name: value` lines.

    The rows are written out at the end, exactly, so that the script reads from the top and needs no other file.
    Put values into `body` with `literal`, never as bare text.
    """
    head = f'"""{title} (exported from Glassbox)"""\n\nimport numpy as np\n{dedent(imports).strip()}'.strip()
    code = dedent(body).strip()
    if data is None:
        return f"{head}\n\n{code}\n"
    parts = [name for index, name in enumerate(SPLIT_NAMES) if name != "validation" or (data.split == index).any()]
    arguments = ", ".join(f"X_{part}, y_{part}" for part in parts)
    indented = "\n".join(f"    {line}".rstrip() for line in code.splitlines())
    lines = [head, "\n", f"def main({arguments}):", indented, "\n", f"FEATURES = {literal(data.features)}"]
    if data.classes:
        lines.append(f"CLASSES = {literal(data.classes)}  # y counts from 0 along this list")
    for part in parts:
        rows = getattr(data, part)
        lines.append(f"X_{part} = np.array({_wrapped(rows.X.ravel())}).reshape(-1, {data.X.shape[1]})")
        lines.append(f"y_{part} = np.array({_wrapped(rows.y)})")
    return "\n".join([*lines, "", f"main({arguments})", ""])


def literal(value: Any) -> str:
    """Python source for a number, a string or a nest of them. Text stays text, whatever it holds."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, float) and not np.isfinite(value):
        return str(value).replace("nan", "np.nan").replace("inf", "np.inf")
    return repr(value)


def _wrapped(values: np.ndarray) -> str:
    return (
        "[\n"
        + fill(literal(values)[1:-1], 116, initial_indent="    ", subsequent_indent="    ", break_on_hyphens=False)
        + "\n]"
    )
