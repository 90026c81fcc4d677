"""Bagging's three accuracies, and a forest tuned out of bag."""

import numpy as np

from components.colors import ACCENT, TEST_COLOR, TRAIN_COLOR, VALIDATION_COLOR, faded
from components.figures import Axis, Figure
from components.layers import Boxes, Labels, Lines, Points, Rule
from components.preparation_script import preparation_source
from components.scores import interval_figure, rows_axis
from components.scripts import literal, script
from models.dataset import Dataset
from models.forest import ForestSpec
from models.grid import padded
from models.illness import Sweep, bag, sweep_features
from models.metrics import exact_interval
from pages.cases.health.common import (
    ACCURACY,
    baseline,
    baseline_readout,
    baseline_rule,
    load_patients,
    plain_name,
    shared_slots,
)
from services.lab import Challenge, Preset, Question, Tab
from services.settings import Values, shorten
from services.stages import job
from services.view import Readout, View, show

TOP = 15
IMPORTANCES = {"permutation": "Permutation", "impurity": "Impurity"}

_bag, _sweep = job(bag, "Growing trees"), job(sweep_features, "Growing a forest for each number of features")


def bagging_view(s: Values) -> View:
    data = load_patients(s).data
    found = _bag(data, ForestSpec("bagging", s.trees, leaf=s.leaf, seed=s.seed))
    curves = (found.resubstitution, found.out_of_bag, found.test)
    names, colors = ("Resubstitution", "Out of bag", "Test"), (TRAIN_COLOR, VALIDATION_COLOR, TEST_COLOR)
    trees, ends = np.arange(1, len(found.test) + 1), [float(curve[-1]) for curve in curves]
    layers = [
        Lines(trees, y, color, width=2.5, name=name) for y, color, name in zip(curves, colors, names, strict=True)
    ]
    sizes = (len(data.train), len(data.train), len(data.test))
    estimates = np.array([(end, *exact_interval(round(end * n), n)) for end, n in zip(ends, sizes, strict=True)])
    notes, rule = [show(end, ".1%") for end in ends], Rule(x=baseline(data))
    return View(
        Figure(f"Bagged trees · {data.source}", Axis("Trees", (1, s.trees)), ACCURACY, [baseline_rule(data), *layers]),
        sentence=f"{len(trees)} trees get {ends[0]:.1%} of their own training rows right, {ends[1]:.1%} out of bag "
        f"and {ends[2]:.1%} on the test rows. Always naming the commoner class gets {baseline(data):.1%}.",
        readouts=[
            Readout("resubstitution_accuracy", "Resubstitution", ends[0], ".1%"),
            Readout("oob_accuracy", "Out of bag", ends[1], ".1%"),
            Readout("test_accuracy", "Test", ends[2], ".1%"),
            baseline_readout(data),
        ],
        side={
            "intervals": interval_figure("Exact 95% intervals", ACCURACY, names, estimates, colors, rule, notes=notes)
        },
        equation=r"P(\text{a tree misses row }i)=\left(1-\frac{1}{«n_train»}\right)^{«n_train»}=«missed» \qquad "
        r"\text{about } «voters» \text{ of } «trees» \text{ trees judge each row}",
        slots=shared_slots(data)
        | {"missed": (missed := (1 - 1 / len(data.train)) ** len(data.train)), "voters": round(missed * s.trees)},
        data=data,
        script=lambda: _script(
            "Bagging's three accuracies",
            data,
            s,
            """\
        forest = grow(None)  # bagging tries every column at each split
        print("resubstitution_accuracy:", forest.score(Z_train, y_train))
        print("oob_accuracy:", out_of_bag(forest))
        print("test_accuracy:", forest.score(Z_test, y_test))
            """,
        ),
    )


def forest_view(s: Values) -> View:
    data = load_patients(s).data
    found = _sweep(data, ForestSpec("forest", s.trees, leaf=s.leaf, seed=s.seed))
    chosen, curve = found.chosen, _features_figure(found)
    if not chosen:
        return View(curve, sentence="Each point is a whole forest, scored on the rows that its trees left out.")
    weights = getattr(chosen, s.importance)
    top, best = np.argsort(-weights, kind="stable")[:TOP], float(found.out_of_bag.max())
    names = [shorten(plain_name(data.features[feature], s), 24) for feature in top]
    leaders = names[:2][: np.count_nonzero(weights > 0)]
    return View(
        _importance_figure(data, names, weights[top], s.importance),
        sentence=f"Trying {chosen.features} of {found.tried[-1]} columns at each split is best out of bag "
        f"({best:.1%}), and gets {chosen.test_accuracy:.1%} of the test rows right. By {s.importance}, that forest "
        f"leans most on {' and '.join(leaders) or 'no feature at all'}.",
        readouts=[
            Readout("best_features", "Best per split", chosen.features),
            Readout("oob_accuracy", "Out of bag", best, ".1%"),
            Readout("test_accuracy", "Test", chosen.test_accuracy, ".1%"),
            Readout("top_feature", "Top feature", data.features[top[0]] if leaders else None),
            baseline_readout(data),
        ],
        side={"features": curve},
        equation=r"m=«best_features»\ \text{is best out of bag} \qquad \sqrt{«columns»}=«root»",
        slots=shared_slots(data)
        | {
            "columns": int(found.tried[-1]),
            "root": found.tried[-1] ** 0.5,
            "noise": show((best * (1 - best) / len(data.train)) ** 0.5, ".1%"),
        },
        data=data,
        script=lambda: _script(
            "A forest tuned out of bag",
            data,
            s,
            f"""\
        best = max(map(grow, {literal(found.tried)}), key=out_of_bag)  # the test rows have no say
        print("best_features:", best.max_features)
        print("oob_accuracy:", out_of_bag(best))
        print("test_accuracy:", best.score(Z_test, y_test))
            """,
        ),
    )


def _features_figure(found: Sweep) -> Figure:
    tried, known = found.tried, found.out_of_bag[~np.isnan(found.out_of_bag)]
    layers = [Lines(tried, found.out_of_bag, VALIDATION_COLOR), Points(tried, found.out_of_bag, VALIDATION_COLOR)]
    if found.chosen:
        layers.append(Points([found.chosen.features], [known.max()], ACCENT, symbol="star", size=16))
    x = Axis(
        "Columns tried at each split", (0.8, 1.25 * tried[-1]), log=True, ticks={m: str(m) for m in tried.tolist()}
    )
    limits = padded(np.append(known - 0.015, known + 0.015)) if len(known) else ACCURACY.range
    return Figure("Out-of-bag accuracy", x, Axis("", limits, format=".1%"), layers)


def _importance_figure(data: Dataset, names: list[str], weights: np.ndarray, kind: str) -> Figure:
    rows, texts = np.arange(len(names)), [show(100 * weight, "z.1f") for weight in weights]
    layers = [
        Boxes(0 * rows, rows - 0.36, 100 * weights, rows + 0.36, faded(ACCENT, 0.7), notes=names),
        Labels(100 * np.maximum(weights, 0), rows, texts, align="left", shift=(5, 0), size=11),
    ]
    title = {
        "permutation": "Points of accuracy lost when shuffled",
        "impurity": "Share of the impurity removed (%)",
    }[kind]
    x = Axis(title, (min(0, 110 * weights.min()), max(112 * weights.max(), 0.1)))
    return Figure(f"The top {len(names)} features · {data.source}", x, rows_axis(names), layers)


def _script(title: str, data: Dataset, s: Values, scoring: str) -> str:
    imports, preparation = preparation_source(data, "none")
    body = f"""\
        prepare = {preparation}.fit(X_train)
        Z_train, Z_test = prepare.transform(X_train), prepare.transform(X_test)

        def grow(features):
            options = dict(max_features=features, min_samples_leaf={s.leaf}, oob_score=True, random_state={s.seed})
            return RandomForestClassifier({s.trees}, **options).fit(Z_train, y_train)

        def out_of_bag(forest):
            votes = forest.oob_decision_function_
            judged = votes.sum(axis=1) > 0  # with few trees, some rows are in every sample
            return np.mean(votes[judged].argmax(axis=1) == y_train[judged])

{scoring}"""
    return script(title, f"from sklearn.ensemble import RandomForestClassifier\n{imports}", body, data)


_SURVEY = {"table": "nmes1988"}
BAGGING = Tab(
    "bagging",
    "Bagging",
    bagging_view,
    presets=[
        Preset("Larger leaves", {"leaf": 25}, "The trees can no longer memorize, and the three curves draw together."),
        Preset("Ten trees", {"trees": 10}, "Only three or four trees judge each row, so out of bag is too gloomy."),
    ],
    challenges=[
        Challenge(
            "In the medical survey, reach 66% out of bag, with resubstitution less than 8 points higher.",
            start=_SURVEY,
            free=("leaf", "trees"),
            solved=lambda r: r.resubstitution_accuracy - r.oob_accuracy < 0.08 and r.oob_accuracy > 0.66,
            solution={"leaf": 25},
            hint="A tree that may isolate one person will.",
            explanation="With a weak signal, most of what a deep tree learns is noise. Larger leaves average it away.",
        )
    ],
    questions=[
        Question(
            "In the medical survey, each leaf must now hold 25 people. Resubstitution collapses. And out of bag?",
            ("It collapses too", "It falls a little", "It rises"),
            answer=2,
            before=_SURVEY,
            after={"leaf": 25},
            holds=lambda before, after: after.oob_accuracy > before.oob_accuracy,
            explanation="What the trees lost was their memory of single people, which never helped with new ones.",
        )
    ],
)
FOREST = Tab(
    "forest",
    "Forest",
    forest_view,
    presets=[
        Preset("By impurity", {"importance": "impurity"}, "Features with many distinct values climb the list."),
    ],
)
