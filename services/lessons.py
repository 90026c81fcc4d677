"""Lessons and homework: text files of lab links and notes. docs/teaching.md has the format."""

import re
from dataclasses import dataclass, field
from difflib import get_close_matches
from html import unescape
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlencode

from bs4.dammit import UnicodeDammit

from services import runtime
from services.config import ROOT
from services.lab import PAGE_PARAMETERS, all_labs, find_lab
from services.prose import render_foreign
from services.settings import resolve, shorten

LARGEST_FILE = 500_000

_KINDS = {"lesson": False, "lecture": False, "homework": True}

# These read generously, since a solution or a marked option that passed for notes would reach the students.
_KIND = re.compile(r"[*_]*(?:kind|type)[*_\s]*[:=][*_\s\"']*(.*?)[*_.\"']*", re.IGNORECASE)
_SOLUTION = re.compile(
    r"[-#>*_(\[\s]*(?:(?:model|sample|correct) )?(?:solution|answer)s?(?: \d+| key)?[*_\])]*"
    r"(?:\s*[:=]|\.|\s+[-–—]\s|$)(?:[*_]+(?!\S))?\s*(.*)",
    re.IGNORECASE,
)
_OPTION = re.compile(r"(?:[-*+•–]|\w[.)])?\s*\[\s?([xX✓✔*]?)\s?\](?!\()\s*(.+)")
# With or without scheme and host, and without the punctuation of a sentence around it
_ADDRESS = r"(?P<address>(?:https?://|(?:[\w.-]{1,80}[.:]\w{1,20})?/\w+/)[^\s<>`]*[^\s<>`).,;*])"
_LINK = re.compile(rf"(?:[-*•]\s+|\w+:\s+)?(?:\[[^\]]*\]\(|[<`])?{_ADDRESS}[>)`]?\.?")
_LINK_IN_TEXT = re.compile(rf"(?:\[(?P<words>[^\[\]]*)\]\(|<|(?<![^\s(])){_ADDRESS}(?(words)\)|>?)")


@dataclass
class Step:
    title: str
    line: int
    path: str = ""
    settings: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    options: list[str] = field(default_factory=list)
    right: list[int] = field(default_factory=list)
    solution: list[str] = field(default_factory=list)


@dataclass
class Lesson:
    name: str  # in addresses
    file: str
    title: str = ""
    homework: bool = False
    introduction: list[str] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)  # a lesson with any is listed with them, and not served

    @property
    def address(self) -> str:
        return self.address_of(1)

    @property
    def summary(self) -> str:
        """The introduction as plain text."""
        return unescape(re.sub(r"<[^>]+>", "", render_foreign(" ".join(self.introduction), inline=True))).strip()

    def address_of(self, slide: int) -> str:
        step = self.steps[slide - 1]
        return f"{step.path}?{urlencode({**step.settings, 'lesson': self.name, 'slide': slide})}"

    def fault(self, line: int, cause: str) -> None:
        self.faults.append(f"{self.file}, line {line}: {cause}")

    def wire(self) -> dict[str, Any]:
        """Homework leaves the server without its solutions."""
        steps = [
            {
                "title": step.title,
                "path": step.path,
                "settings": step.settings,
                "seeded": any(each.name == "seed" for each in getattr(find_lab(step.path), "settings", ())),
                "notes": render_foreign("\n".join(step.notes)),
                "options": [render_foreign(option, inline=True) for option in step.options],
                **(
                    {} if self.homework else {"right": step.right, "solution": render_foreign("\n".join(step.solution))}
                ),
            }
            for step in self.steps
        ]
        introduction = render_foreign("\n".join(self.introduction))
        return {
            "name": self.name,
            "title": self.title,
            "introduction": introduction,
            "homework": self.homework,
            "steps": steps,
        }


UNLISTED: dict[str, Lesson] = {}  # lessons that a page makes for its own links, by name


def parse_lesson(text: str, file: str) -> Lesson:
    lesson = Lesson(Path(file).stem, file)
    in_solution, code_from = False, 0
    for number, raw in enumerate(text.splitlines(), start=1):
        line = raw.strip().lstrip("\ufeff")
        if line.startswith("```") and line.count("```") == 1:
            code_from = 0 if code_from else number
        step = lesson.steps[-1] if lesson.steps else None
        prose = lesson.introduction if step is None else step.solution if in_solution else step.notes
        heading = re.fullmatch(r"(#{1,2})(?!#)\s*(.+?)(?: #+)?", line)
        if code_from:
            prose.append(raw)
        elif (solution := _SOLUTION.fullmatch(line)) and (lesson.homework or not heading):
            in_solution = True
            if step:
                step.solution.append(solution[1])
            else:
                lesson.fault(number, "a solution belongs to a step. Start one with “## ”.")
        elif heading:
            if heading[1] == "##":
                lesson.steps.append(Step(heading[2], number))
                in_solution = False
            elif lesson.title or step:
                lesson.fault(number, "a lesson has one “# Title”, at the top. Start a step with “## ”.")
            else:
                lesson.title = heading[2]
        elif (kind := _KIND.fullmatch(line)) and (step is None or kind[1].casefold() in _KINDS):
            lesson.homework = _KINDS.get(kind[1].casefold(), False)
            if kind[1].casefold() not in _KINDS:
                lesson.fault(number, f"the kind is “lesson” or “homework”, not “{shorten(kind[1])}”.")
        elif step is None and line == "---":  # front matter
            continue
        elif step and not in_solution and (option := _OPTION.fullmatch(line)):
            step.right += [len(step.options)] if option[1].strip() else []
            step.options.append(option[2])
        elif (link := _LINK.fullmatch(line)) and not in_solution:
            if not _read_link(lesson, step, number, link["address"]):
                prose.append(f"<{line}>" if line.startswith("http") else raw)
        elif step and not (step.path or in_solution) and (link := _lab_link_in(raw)):
            _read_link(lesson, step, number, link["address"])
            prose.append(raw.replace(link[0], link["words"] or "this lab"))
        else:
            prose.append(raw)
    if code_from:
        lesson.fault(code_from, "this block of code is never closed with “```”.")
    _check_whole(lesson)
    return lesson


def _path_of(link: str) -> str:
    """The last two segments name the lab, whatever host and prefix the link was copied from."""
    return "/" + "/".join(unquote(re.split("[?#]", link)[0]).strip("/").split("/")[-2:])


def _nearest_lab(link: str) -> str | None:
    return next(iter(get_close_matches(_path_of(link)[:80], [lab.path for lab in all_labs()], 1, 0.8)), None)


def _lab_link_in(text: str) -> re.Match[str] | None:
    return next((link for link in _LINK_IN_TEXT.finditer(text) if _nearest_lab(link["address"])), None)


def _read_link(lesson: Lesson, step: Step | None, number: int, link: str) -> bool:
    """False for further reading, which stays in the notes."""
    path, query = _path_of(link), link.partition("#")[0].partition("?")[2].replace("&amp;", "&")
    lab, nearest = find_lab(path), _nearest_lab(link)
    if nearest is None and not re.match(r"/|(https?://)?(localhost|127\.)", link):
        return False
    if lab is None:
        advice = f" Did you mean {nearest}?" if nearest else ""
        lesson.fault(number, f"there is no lab at “{shorten(path, 80)}”.{advice}")
    elif step is None or step.path:
        lesson.fault(number, "each lab link needs a step of its own. Put “## A title” above it.")
    else:
        step.path = lab.path
        step.settings = {name: value for name, value in parse_qsl(query, True) if name not in PAGE_PARAMETERS}
        resolved = resolve(lab.all_settings, step.settings)
        for fault in resolved.faults:
            lesson.fault(number, f"{fault}.")
        for name in resolved.unknown:
            lesson.fault(number, f"{lab.path} has no setting “{shorten(name)}”.")
    return True


def _check_whole(lesson: Lesson) -> None:
    if not lesson.title:
        lesson.fault(1, "the file should start with “# A title”.")
    if not lesson.steps:
        lesson.fault(1, "there are no steps. Start each with “## A title”, followed by a lab link.")
    for before, step in zip([None, *lesson.steps], lesson.steps, strict=False):
        if not step.path and before:  # a step without a link stays on the picture before it
            step.path, step.settings = before.path, before.settings
        elif not step.path and not lesson.faults:
            lesson.fault(step.line, "the first step needs a lab link.")
        if step.options and not lesson.homework and len(step.right) != 1:
            lesson.fault(step.line, "mark exactly one option of this step as right, with “- [x]”.")


def read_lesson(path: Path) -> Lesson:
    try:
        if path.stat().st_size <= LARGEST_FILE:
            text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"]).unicode_markup
            return parse_lesson(text or "", path.name)
        cause = f"it is larger than {LARGEST_FILE // 1000} KB"
    except OSError as error:
        cause = error.strerror or "it cannot be opened"
    return Lesson(path.stem, path.name, faults=[f"{path.name} was not read: {cause}."])


def lesson_files() -> dict[str, Path]:
    """The instructor's files follow the shipped ones, and replace any of the same name."""
    folders = (ROOT / "data" / "lessons", runtime.current().config.course_folder / "lessons")
    files = (path for folder in folders for path in sorted(folder.glob("[!.~]*")))
    return {path.stem: path for path in files if path.suffix.casefold() in (".md", ".txt")}
