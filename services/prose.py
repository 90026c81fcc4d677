"""Lesson text and equations as HTML and MathML, so that the browser loads no typesetter.

`«name»` marks a slot that the page fills, as text, with a setting, a readout or one of the view's own slots.
Only the project's own text comes through here, never a user's.
"""

import re
from functools import cache, lru_cache
from html import escape
from typing import Any

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from services.lab import Lab

SLOT = re.compile(r"«(\w+)»")


@lru_cache(maxsize=1024)
def typeset(latex: str, display: bool = True) -> str:
    """MathML. A displayed formula may wrap at each `\\qquad`."""
    pieces = latex.split(r"\qquad") if display else [latex]
    formulas = []
    for piece in pieces:
        source = (r"\displaystyle " if display else "") + SLOT.sub(r"\\text{‹\1›}", piece.strip())
        formulas.append(re.sub(r"<mtext>‹(\w+)›</mtext>", r'<mtext data-slot="\1"></mtext>', convert(source)))
    # Left alone, a plain bracket grows to the height of the tallest thing on its line.
    return re.sub(r"<mo>(&#x0*(?:28|29|5B|5D|7C);)</mo>", r'<mo stretchy="false">\1</mo>', " ".join(formulas))


def _formula(latex: str, options: dict[str, Any]) -> str:
    return typeset(latex, options["display_mode"])


_markdown = MarkdownIt("commonmark").enable("table").use(dollarmath_plugin, renderer=_formula, double_inline=True)


@lru_cache(maxsize=1024)
def render(markdown: str) -> str:
    return SLOT.sub(lambda slot: f'<span data-slot="{escape(slot[1])}"></span>', _markdown.render(markdown))


@cache
def _sections(text: str, first: str) -> dict[str, str]:
    opening, *rest = re.split(r"^<!-- tab: ([\w-]+) -->$", text, flags=re.MULTILINE)
    return {first: opening} | dict(zip(rest[::2], rest[1::2], strict=True))


def lesson_source(lab: Lab, tab: str) -> str:
    return _sections(lab.lesson.read_text(encoding="utf-8"), lab.tabs[0].key)[tab]
