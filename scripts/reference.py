"""Writes docs/labs.md from the labs' declarations. A test fails when that file is out of date."""

from collections.abc import Iterator
from itertools import groupby

from scripts.serving import app_in_this_process
from services.config import ROOT
from services.lab import PARTS, Lab, all_labs
from services.settings import Choice, Integer, Number, Setting, Text, Values, resolve

FILE = ROOT / "docs" / "labs.md"
_OPENING = """# Labs and settings

Generated from the declarations by `make reference`. Each setting is a parameter of the lab's [link](links.md) and of
its exports. A default marked * depends on other settings. `view=2d` or `view=3d` chooses the form of a main picture
that has two.
"""


def reference() -> str:
    labs = all_labs()
    # What many labs declare alike stands once.
    rows = {lab.path: list(_rows(lab)) for lab in labs}
    uses = {row: sum(row in each for each in rows.values()) for each in rows.values() for row in each}
    shared = [row for row, count in uses.items() if count >= 5]
    lines = [_OPENING, "## Shared settings\n", *_table(shared)]
    for part, members in groupby(labs, lambda lab: lab.part):
        lines.append(f"## {PARTS[part]}\n")
        for lab in members:
            lines.append(f"### {lab.title}: `{lab.path}`\n\n{lab.question}")
            if len(lab.tabs) > 1:
                lines.append(f"`tab` is one of {', '.join(f'`{tab.key}` ({tab.title})' for tab in lab.tabs)}.")
            if common := [row[0] for row in rows[lab.path] if row in shared]:
                lines.append(f"It has the shared settings {', '.join(common)}.")
            lines += ["", *_table([row for row in rows[lab.path] if row not in shared])]
    return "\n".join(lines)


def _rows(lab: Lab) -> Iterator[tuple[str, ...]]:
    defaults = resolve(lab.all_settings, {}).values
    for each in lab.settings:
        tabs = f" In {', '.join(f'`{tab}`' for tab in each.tabs)}." if each.tabs else ""
        yield f"`{each.name}`", _values(each), _default(each, defaults), f"{each.label}. {each.help}{tabs}"


def _values(setting: Setting) -> str:
    if isinstance(setting, Number):
        return f"{'whole, ' * isinstance(setting, Integer)}{setting.low:g} to {setting.high:g}"
    if isinstance(setting, Choice):
        listed = [f"`{option}`" for option in setting.options if option]
        return f"by other settings, such as {', '.join(listed[:6])}" if setting.narrow else ", ".join(listed)
    return f"text, at most {setting.longest:,} characters" if isinstance(setting, Text) else "`true`, `false`"


def _default(setting: Setting, defaults: Values) -> str:
    value = getattr(defaults, setting.name)
    text = f"{value:g}" if isinstance(value, float) else str(value).lower() if isinstance(value, bool) else str(value)
    return (f"`{' '.join(text.split())[:40]}`" if text else "none") + r" \*" * callable(setting.default)


def _table(rows: list[tuple[str, ...]]) -> list[str]:
    cells = [("Setting", "Values", "Default", "Meaning"), ("---",) * 4, *rows]
    return [*(f"| {' | '.join(cell.replace('|', chr(92) + '|') for cell in row)} |" for row in cells), ""]


if __name__ == "__main__":
    with app_in_this_process():
        FILE.write_text(reference(), encoding="utf-8")
