"""/search: finds labs, their terms, pitfalls and lessons."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, lru_cache
from html import unescape

import dash_bootstrap_components as dbc
from dash import Input, Output, callback, dcc, get_relative_path, html

from components.site import hero, register_page
from pages.pitfalls import PITFALLS, addresses
from services.lab import PARTS, all_labs
from services.lessons import lesson_files, read_lesson
from services.prose import lesson_source, render
from services.settings import Choice

# What a student may look for, by lab, where the lab has it under another name or only in a figure
_OTHER_NAMES = {
    "/networks/activations": "perceptron, vanishing and exploding gradients",
    "/networks/playground": "multilayer perceptron (MLP), deep learning, overfitting, regularization",
    "/networks/optimizers": "gradient descent, learning rate",
    "/svm/surface": "SVM, SVC, ROC curve, AUC, confusion matrix, overfitting, underfitting",
    "/svm/landscape": "grid search, hyperparameter tuning, k-fold cross-validation",
    "/ensembles/boosting": "early stopping, overfitting",
    "/evaluation/metrics": "confusion matrix",
}


@dataclass(frozen=True)
class Entry:
    title: str
    kind: str
    address: str
    text: str
    other_names: str = ""


def _fold(text: str) -> str:
    """Lower case without accents, and Greek letters by name, so that "gamma" finds γ."""
    spelt = re.sub(r"[α-ω]", lambda letter: f" {unicodedata.name(letter[0]).split()[-1]} ", text.lower())
    plain = "".join(each for each in unicodedata.normalize("NFKD", spelt) if not unicodedata.combining(each)).lower()
    return " " + re.sub(r"[^a-z0-9]+", " ", plain.replace("lamda", "lambda"))


@cache
def _fixed_entries() -> tuple[Entry, ...]:
    entries = []
    for lab in all_labs():
        for tab in lab.tabs:
            markup = re.sub(r"<(span|mtext) data-slot[^>]*>", "…", render(lesson_source(lab, tab.key)))
            words = [lab.question, unescape(re.sub(r"<[^>]+>", "", re.sub(r"</(h2|summary)>", ". ", markup)))]
            words += [f"{preset.title}: {preset.look_for}" for preset in tab.presets]
            for setting in lab.settings:
                if not setting.tabs or tab.key in setting.tabs:
                    options = f" ({', '.join(setting.options.values())})" if isinstance(setting, Choice) else ""
                    words.append(f"{setting.label}{options}: {setting.help}")
            title = lab.title if len(lab.tabs) == 1 else f"{lab.title}: {tab.title}"
            address = lab.path if tab is lab.tabs[0] else f"{lab.path}?tab={tab.key}"
            names = _OTHER_NAMES.get(lab.path, "") if tab is lab.tabs[0] else ""
            entries.append(Entry(title, f"{PARTS[lab.part]} · {lab.path}", address, " ".join(words), names))
    pitfalls = (Entry(each.title, "Pitfall", addresses(each)[0], f"{each.why} {each.remedy}") for each in PITFALLS)
    return (*entries, *pitfalls)


def _entries() -> Iterator[Entry]:
    yield from _fixed_entries()
    for lesson in map(read_lesson, lesson_files().values()):
        if not lesson.faults:
            text = " ".join([lesson.summary, *(f"{step.title}." for step in lesson.steps)])
            yield Entry(lesson.title, "Homework" if lesson.homework else "Lecture", lesson.address, text)


_folded = lru_cache(1024)(_fold)


@cache
def _vocabulary() -> tuple[str, ...]:
    text = " ".join(_folded(f"{each.title} {each.other_names} {each.text}") for each in _fixed_entries())
    return tuple(sorted(set(text.split())))


def _stem(word: str, everything: str) -> str:
    """What to look for: the word without a plural's s, or the nearest known one if it is spelt another way."""
    stem = word.removesuffix("s") if len(word) > 3 else word
    if f" {stem}" in everything:
        return stem
    return next(iter(get_close_matches(word, _vocabulary(), 1, 0.8)), stem)


def find(query: str) -> list[tuple[Entry, str]]:
    """Entries in which each word of the query starts a word, best first, each with a sentence that matches."""
    index = [
        (each, _folded(f"{each.title} {each.other_names}"), _folded(f"{each.kind} {each.text}")) for each in _entries()
    ]
    everything = "".join(title + rest for _, title, rest in index)
    words = [f" {_stem(word, everything)}" for word in _fold(query[:100]).split()[:8]]
    scored = []
    for entry, title, rest in index if words else ():
        if all(word in title or word in rest for word in words):
            score = sum(20 * (word in title) + min(rest.count(word), 10) for word in words)
            scored.append((score + 15 * ("".join(words) in title + rest and len(words) > 1), entry))
    best = [entry for _, entry in sorted(scored, key=lambda pair: -pair[0])[:20]]

    def excerpt(entry: Entry) -> str:
        sentences = re.split(r"(?<=[.?])\s+", entry.text)
        return max(sentences, key=lambda sentence: sum(word in _fold(sentence) for word in words))[:240]

    return [(entry, excerpt(entry)) for entry in best]


@callback(Output("search-results", "children"), Input("search-query", "value"), prevent_initial_call=True)
def show_results(query: object) -> object:
    if not isinstance(query, str) or not query.strip():
        return []
    cards = [
        dcc.Link(
            [html.H2([entry.title, html.Small(entry.kind)]), html.P(excerpt)],
            href=get_relative_path(entry.address),
            className="result box",
        )
        for entry, excerpt in find(query)
    ]
    return cards or html.P("Nothing matches. Try fewer words, or the start of one.")


def search_page() -> html.Div:
    box = dbc.Input(
        id="search-query",
        type="search",
        placeholder="margin, dropout, out-of-bag…",
        autoFocus=True,
        debounce=150,
        size="lg",
    )
    return html.Div(
        [
            hero("Search", "Every lab, term, pitfall and lesson. The / key brings you here."),
            html.Label("Search for", htmlFor="search-query", className="visually-hidden"),
            box,
            html.Div(id="search-results", **{"aria-live": "polite"}),
        ],
        className="home narrow",
    )


register_page("/search", "Search", search_page, in_menu=True)
