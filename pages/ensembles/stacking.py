"""Which model deserves trust?"""

from pathlib import Path

import numpy as np

from components.colors import BAD, MUTED, faded, series_color
from components.data_settings import data_settings, load_plane
from components.drawable import drawable
from components.figures import Axis, Figure
from components.layers import Layer, Rule
from components.regions import regions
from components.scores import columns_axis, existing, fewer_folds_notice, paired_bars
from components.scripts import script
from components.surface import data_points, mistakes, plane_figure
from components.tables import Table
from data.plane import Plane
from models.arrays import Floats, Ints, Mask
from models.dataset import TEST, Dataset
from models.forest import ForestSpec
from models.grid import Grid
from models.kernels import Kernel
from models.metrics import accuracy
from models.splitting import possible_folds
from models.stacking import FOLDS, Member, MemberSpec, Stack, fit_member, fit_stack, mistakes_of
from models.svm import SvmSpec
from services.lab import Challenge, Lab, Preset, Question, Tab, register
from services.settings import Choice, Integer, Number, Values
from services.stages import job, stage
from services.view import Readout, View, show

TREES = 100
MEMBERS = {"svm": "SVM", "forest": "Forest", "logistic": "Logistic"}
TRAINING = {"out_of_fold": "Out of fold", "in_sample": "In sample"}
_COLORS = {"out_of_fold": series_color(2), "in_sample": series_color(3)}


def _is_long(spec: MemberSpec, data: Dataset, grid: Grid, seed: int) -> bool:
    if isinstance(spec, SvmSpec):
        return len(data.train) > 450 or spec.C > 30
    return spec is not None


_member, _stack = job(fit_member, "Fitting in each fold", when=_is_long), stage(fit_stack)


@drawable
def view(s: Values) -> View:
    plane = load_plane(s)
    data, y = plane.data, plane.data.train.y
    specs = (SvmSpec(Kernel("rbf", s.gamma), s.C), ForestSpec(trees=TREES, leaf=s.leaf, seed=s.seed), None)
    members = [_member(spec, data, plane.grid, s.seed) for spec in specs]
    stacks = {way: _stack([getattr(member, way) for member in members], y) for way in TRAINING}
    stack, tests = stacks[s.meta], [member.test for member in members]
    promised = _accuracy(stack.chances([getattr(member, s.meta) for member in members]), y)
    tested, wrong = _accuracy(stack.chances(tests), data.test.y), mistakes_of(members, y)
    predicted = data.y.copy()
    predicted[data.split == TEST] = stack.chances(tests).argmax(axis=0)
    chances = stack.chances([member.surface for member in members])
    layers = [*regions(plane.grid, chances), *data_points(data, 6), mistakes(data, predicted)]
    folds = possible_folds(y, FOLDS)
    return View(
        plane_figure(f"The stack, trained {TRAINING[s.meta].lower()}", plane, layers),
        sentence=_sentence(s.meta, stacks, promised, tested),
        readouts=[
            Readout("meta_accuracy", "Train accuracy", promised, ".1%"),
            Readout("test_accuracy", "Test accuracy", existing(tested), ".1%"),
            Readout("test_log_loss", "Test log loss", existing(stack.log_loss(tests, data.test.y)), ".3f"),
            *(
                Readout(f"{name}_trust", f"{title} weight", existing(share), ".0%")
                for (name, title), share in zip(MEMBERS.items(), stack.trust, strict=True)
            ),
        ],
        side={"weights": _weights(stacks, s.meta), "overlap": _overlap(wrong)},
        under={name: _single(plane, name, member) for name, member in zip(MEMBERS, members, strict=True)},
        equation=r"\ln\frac{p}{1-p}=«w_svm»\,s_{\text{SVM}}\ «w_forest»\,s_{\text{forest}}"
        r" \qquad «w_logistic»\,s_{\text{logistic}}\ «bias»",
        slots={
            **{f"w_{name}": show(weight, "+.2f") for name, weight in zip(MEMBERS, stack.weights, strict=True)},
            "bias": show(stack.bias, "+.2f"),
            "folds": folds,
            "n_trees": TREES,
            "any_wrong": int(wrong.any(axis=0).sum()),
            "all_wrong": int(wrong.all(axis=0).sum()),
            **{f"forest_{way}": show(_accuracy(getattr(members[1], way), y), ".1%") for way in TRAINING},
        },
        notices=[*data.notices, *fewer_folds_notice(folds, FOLDS)],
        data=data,
        script=lambda: _script(s, data, folds),
    )


def _accuracy(scores: Floats, y: Ints) -> float:
    return accuracy(y, scores.argmax(axis=0))


def _sentence(way: str, stacks: dict[str, Stack], promised: float, tested: float) -> str:
    honest, leaky = (stacks[each].trust for each in TRAINING)
    if np.isnan([honest, leaky]).any():
        return "No member's score says anything about the class, so the meta-learner gives them no weight."
    scores = f"It scores {promised:.1%} in training" + ("." if np.isnan(tested) else f", {tested:.1%} on new points.")
    if way == "in_sample":
        return f"In sample the forest gets {leaky[1]:.0%} of the weight, against {honest[1]:.0%} out of fold. {scores}"
    favourite = ("the SVM", "the forest", "logistic regression")[int(honest.argmax())]
    return f"The meta-learner leans most on {favourite}. {scores} In sample it would give the forest {leaky[1]:.0%}."


def _single(plane: Plane, name: str, member: Member) -> Figure:
    tested = _accuracy(member.test, plane.data.test.y)
    title = MEMBERS[name] + ("" if np.isnan(tested) else f": test {tested:.1%}")
    layers = [*regions(plane.grid, member.surface / 2, width=1.25), *data_points(plane.data, 3, held_out=False)]
    return plane_figure(title, plane, layers, bare=True)


def _weights(stacks: dict[str, Stack], chosen: str) -> Figure:
    layers: list[Layer] = []
    for side, (way, stack) in enumerate(stacks.items()):
        color, texts = faded(_COLORS[way], 1 if way == chosen else 0.4), [show(each, ".1f") for each in stack.weights]
        layers += paired_bars(side, stack.weights, texts, color, TRAINING[way])
    reached = np.array([stack.weights for stack in stacks.values()])
    limits = min(np.floor(reached.min()), -1), 2 * max(np.ceil(reached.max() / 2 + 0.3), 3)
    layers.append(Rule(y=0, color=MUTED, dash="solid"))
    return Figure("The meta-learner's weights", columns_axis([*MEMBERS.values()]), Axis("Weight", limits), layers)


def _overlap(wrong: Mask) -> Table:
    both = wrong.astype(int) @ wrong.T
    return Table(
        "Shared mistakes, out of fold",
        ["", *MEMBERS.values()],
        [[name, *row] for name, row in zip(MEMBERS.values(), both.tolist(), strict=True)],
        fills=[["", *(faded(BAD, 0.4 * count / max(both.max(), 1)) for count in row)] for row in both],
    )


def _script(s: Values, data: Dataset, folds: int) -> str:
    imports = """
        from itertools import combinations
        from sklearn.base import clone
        from sklearn.ensemble import RandomForestClassifier
        from sklearn.linear_model import LogisticRegression
        from sklearn.metrics import log_loss
        from sklearn.model_selection import StratifiedKFold
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler
        from sklearn.svm import SVC
    """
    body = f"""
        logistic = LogisticRegression(solver="newton-cholesky", tol=1e-8)
        members = [
            make_pipeline(StandardScaler(), SVC(C={s.C}, gamma={s.gamma}, decision_function_shape="ovo")),
            RandomForestClassifier({TREES}, min_samples_leaf={s.leaf}, random_state={s.seed}),
            make_pipeline(StandardScaler(), logistic),
        ]

        K = len(CLASSES)
        asked = range(K) if K > 2 else [1]  # "is it class k?"

        def closest_duels(f):  # each class's worst decision value against another
            f = f.T if K > 2 else [-f]  # one for each pair, positive for its earlier class
            duels = np.full((K, K, len(f[0])), np.inf)
            for (first, second), values in zip(combinations(range(K), 2), f):
                duels[first, second], duels[second, first] = values, -values
            return duels.min(axis=1)

        def leads(p):  # each class's probability, less its best rival's
            return [p[:, k] - np.delete(p, k, axis=1).max(axis=1) for k in range(K)]

        def scores(rows, X):  # (questions, points, members), of members fitted to those training rows
            svm, *others = (clone(member).fit(X_train[rows], y_train[rows]) for member in members)
            each = [np.tanh(closest_duels(svm.decision_function(X))), *(leads(m.predict_proba(X)) for m in others)]
            return np.stack(each, axis=2)[asked]

        everything = np.arange(len(y_train))
        in_sample = scores(everything, X_train)  # the mistake: the members have seen these rows
        out_of_fold = np.empty_like(in_sample)
        for fit, held in StratifiedKFold({folds}, shuffle=True, random_state={s.seed}).split(X_train, y_train):
            out_of_fold[:, held] = scores(fit, X_train[held])

        meta = clone(logistic).fit(np.vstack({s.meta}), np.hstack([y_train == k for k in asked]))

        def chances(given):
            p = np.column_stack([meta.predict_proba(each)[:, 1] for each in given])
            return p / p.sum(axis=1, keepdims=True) if K > 2 else np.hstack([1 - p, p])

        print("meta_accuracy:", np.mean(chances({s.meta}).argmax(axis=1) == y_train))
        print("forest_trust:", abs(meta.coef_[0, 1]) / abs(meta.coef_).sum())
        if len(y_test):
            p = chances(scores(everything, X_test))
            print("test_accuracy:", np.mean(p.argmax(axis=1) == y_test))
            print("test_log_loss:", log_loss(y_test, p, labels=range(K)))
    """
    return script("Stacking three classifiers", imports, body, data)


SETTINGS = [
    *data_settings(n=400, noise=0.25),
    Choice(
        "meta",
        "Train the meta-learner",
        "out_of_fold",
        TRAINING,
        help="On scores for rows that the members had not seen, or for rows that they had.",
    ),
    Number("gamma", "SVM: γ", 1, 0.01, 100, log=True, help="A large γ lets the SVM memorize."),
    Integer("leaf", "Forest: smallest leaf", 1, 1, 50, log=True, help="Leaves of one row let the forest memorize."),
    Number("C", "SVM: penalty C", 1, 0.01, 100, log=True, help="The price of a margin violation.", group="Model"),
]

PRESETS = [
    Preset(
        "Marking its own homework", {"meta": "in_sample"}, "The stack becomes a copy of the forest, islands and all."
    ),
    Preset(
        "A straight truth",
        {"data": "overlap"},
        "Out of fold, the plain line earns its weight. In sample, the forest still takes it.",
    ),
    Preset("A useless member", {"data": "rings"}, "No line can cut out a ring, and its score hardly moves the stack."),
    Preset("Three species", {"data": "penguins"}, "Each member scores every class, and still gets one weight."),
    Preset("A broken SVM", {"gamma": 100}, "The SVM memorizes, and out of fold the weight moves to the others."),
]

CHALLENGES = [
    Challenge(
        "Out of fold, make the forest earn more than 60% of the weight.",
        free=("gamma", "C", "data"),
        solved=lambda r: r.forest_trust > 0.6,
        solution={"data": "rings", "gamma": 0.01, "C": 0.01},
        hint="Weight is relative. Where do both of the others fail?",
        explanation="The meta-learner follows whoever is right on unseen rows, so it drops members that cannot fit.",
    ),
    Challenge(
        "Still in sample, bring the forest's share of the weight under 30%.",
        start={"meta": "in_sample"},
        free=("leaf", "gamma", "C"),
        solved=lambda r: r.forest_trust < 0.3,
        solution={"leaf": 40},
        hint="Why does the forest look flawless on its training rows?",
        explanation="In-sample scores mislead as far as a member memorizes. Out-of-fold scores need no such care.",
    ),
]

QUESTIONS = [
    Question(
        "The meta-learner is now trained on rows that the members have seen. Who gains weight?",
        ("The SVM", "The forest", "Logistic regression"),
        answer=1,
        after={"meta": "in_sample"},
        holds=lambda before, after: after.forest_trust > max(before.forest_trust + 0.2, 0.5),
        explanation="Fully grown trees recite their training rows, so on those rows the forest looks flawless.",
    )
]

register(
    Lab(
        "/ensembles/stacking",
        title="Stacking",
        question="Which model deserves trust?",
        order=6,
        settings=SETTINGS,
        tabs=[Tab("stack", "Stack", view, presets=PRESETS, challenges=CHALLENGES, questions=QUESTIONS)],
        lesson=Path(__file__).with_suffix(".md"),
    )
)
