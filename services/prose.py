"""Lesson text and equations as HTML and MathML, so that the browser loads no typesetter.

`«name»` marks a slot that the page fills, as text, with a setting, a readout or one of the view's own slots.
That is for the project's own text. An instructor's goes through `render_foreign`, which lets no markup through.
"""

import re
from functools import cache, lru_cache
from html import escape
from itertools import pairwise
from typing import Any
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element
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
        formulas.append(re.sub(r"<mtext>‹(\w+)›</mtext>", r'<mtext data-slot="\1"></mtext>', _mathml(source)))
    # Left alone, a plain bracket grows to the height of the tallest thing on its line.
    return re.sub(r"<mo>(&#x0*(?:28|29|5B|5D|7C);)</mo>", r'<mo stretchy="false">\1</mo>', " ".join(formulas))


def _mathml(latex: str) -> str:
    """latex2mathml's own serializer unescapes its text, which would turn `\\text{<b>}` into markup."""
    root = convert_to_element(latex)
    for node in root.iter():
        for name in {"href", "style", "class"} & set(node.attrib):
            del node.attrib[name]
    for row in list(root.iter("mrow")):
        _space_functions(row)
    markup = tostring(root, encoding="unicode", short_empty_elements=False)
    return re.sub(r"&amp;(#x[0-9A-Fa-f]+;)", r"&\1", markup)


def _space_functions(row: Element) -> None:
    """TeX sets a thin space between a name such as ln and the symbols beside it. MathML sets none."""

    def is_function(node: Element) -> bool:
        base = node[0] if node.tag in ("msub", "msup", "msubsup") and len(node) else node
        return base.tag == "mi" and bool(re.fullmatch("[a-z]{2,}", base.text or ""))

    for at, (left, right) in reversed(list(enumerate(pairwise(row), start=1))):
        bracket = right.tag == "mrow" and len(right) and right[0].tag == "mo"
        if (is_function(left) or is_function(right)) and not bracket and not {left.tag, right.tag} & {"mo", "mspace"}:
            row.insert(at, Element("mspace", width="0.17em"))


def _formula(latex: str, options: dict[str, Any]) -> str:
    return typeset(latex, options["display_mode"])


_markdown = MarkdownIt("commonmark").enable("table").use(dollarmath_plugin, renderer=_formula, double_inline=True)


@lru_cache(maxsize=1024)
def render(markdown: str) -> str:
    return SLOT.sub(lambda slot: f'<span data-slot="{escape(slot[1])}"></span>', _markdown.render(markdown))


def _foreign_formula(latex: str, options: dict[str, Any]) -> str:
    try:
        return _formula(latex, options)
    except Exception:  # latex2mathml has no common base for its errors
        return f"<code>{escape(latex)}</code>"


_foreign = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
# A price such as "$5 or $10" is not a formula.
_foreign.use(
    dollarmath_plugin,
    renderer=_foreign_formula,
    allow_space=False,
    allow_digits=False,
    allow_labels=False,
    double_inline=True,
)


def render_foreign(markdown: str, *, inline: bool = False) -> str:
    if "`" not in markdown:  # LaTeX's own delimiters, which Markdown would read as escaped brackets
        markdown = re.sub(r"\\\((.{1,500}?)\\\)", lambda found: f"${found[1].strip()}$", markdown)
    return _foreign.renderInline(markdown) if inline else _foreign.render(markdown)


@cache
def _sections(text: str, first: str) -> dict[str, str]:
    opening, *rest = re.split(r"^<!-- tab: ([\w-]+) -->$", text, flags=re.MULTILINE)
    return {first: opening} | dict(zip(rest[::2], rest[1::2], strict=True))


def lesson_source(lab: Lab, tab: str) -> str:
    return _sections(lab.lesson.read_text(encoding="utf-8"), lab.tabs[0].key)[tab]
