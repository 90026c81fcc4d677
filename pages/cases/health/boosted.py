"""AdaBoost with Breiman's, Freund's and the SAMME coefficient."""

from contextlib import suppress

import numpy as np

from components.colors import INK, faded, series_color
from components.figures import Axis, Figure
from components.layers import Layer, Lines, Rule
from components.preparation_script import preparation_source
from components.scores import interval_text
from components.scripts import script
from components.tables import Table
from models.adaboost import AdaBoosted, AdaSpec, adaboost
from models.dataset import TEST, TRAIN, Dataset
from pages.cases.health.common import baseline, baseline_readout, baseline_rule, load_patients, shared_slots
from services.lab import Preset, Tab
from services.settings import Values
from services.stages import NothingYet, job
from services.view import Readout, View, show

VARIANTS = {"breiman": "Breiman", "freund": "Freund", "samme": "SAMME"}
# Two of the curves coincide, so one is wide and the other is dotted on top of it.
_STYLES = {"breiman": (series_color(0), 2.5), "freund": (faded(series_color(1), 0.55), 6), "samme": (INK, 1.5)}
_ENDINGS = {"perfect": "a tree made no mistake", "chance": "the next tree was no better than a coin"}

_boost = job(adaboost, "Boosting")


def view(s: Values) -> View:
    data = load_patients(s).data
    fits = _fits(data, s)
    right = {variant: float(1 - fit.errors[TEST, -1]) for variant, fit in fits.items()}
    n, rows = len(data.test), []
    for variant, fit in fits.items():
        interval = interval_text(round(right[variant] * n), n)
        rows.append([VARIANTS[variant], show(1 - fit.errors[TRAIN, -1], ".1%"), show(right[variant], ".1%"), interval])
    accuracies = {variant: 1 - fit.errors[TEST] for variant, fit in fits.items()}
    shown = np.concatenate([[baseline(data)], *accuracies.values()])
    rounds = Axis("Rounds", (1, s.rounds))
    y = Axis(
        "Test accuracy", (np.floor(20 * shown.min() - 0.3) / 20, np.ceil(20 * shown.max() + 0.2) / 20), format=".0%"
    )
    errors = [Rule(y=0.5, label="A coin"), *_curves({variant: fit.epsilons for variant, fit in fits.items()})]
    freund = fits["freund"]
    return View(
        Figure(f"AdaBoost · {data.source}", rounds, y, [baseline_rule(data), *_curves(accuracies)]),
        sentence=f"With two classes Freund's rule and SAMME are one classifier, at {right['samme']:.1%}. Breiman's "
        f"half steps reach {right['breiman']:.1%}: {abs(round(n * (right['breiman'] - right['samme'])))} of {n} test "
        "rows apart.",
        readouts=[
            *(Readout(f"{variant}_accuracy", name, right[variant], ".1%") for variant, name in VARIANTS.items()),
            baseline_readout(data),
        ],
        side={
            "errors": Figure(
                "Each new tree's weighted error ε",
                rounds,
                Axis("", (min(0.3, freund.epsilons.min() - 0.02), 0.53), format=".0%"),
                errors,
                layout={"showlegend": False},
            ),
            "scores": Table("After the last round", ["", "Train", "Test", "95% interval"], rows),
        },
        equation=r"L=\ln\frac{1-\varepsilon}{\varepsilon} \qquad \alpha_\text{Breiman}=\frac{L}{2} \qquad "
        r"\alpha_\text{Freund}=L \qquad \alpha_\text{SAMME}=L+\ln(2-1) \qquad "
        r"\varepsilon_1=«first_error»,\ L_1=«first_vote»",
        slots=shared_slots(data)
        | {"first_error": freund.epsilons[0], "first_vote": freund.alphas[0], "last_error": freund.epsilons[-1]},
        notices=[
            f"{VARIANTS[variant]} stopped after {fit.rounds} rounds: {_ENDINGS[fit.ending]}."
            for variant, fit in fits.items()
            if fit.ending in _ENDINGS
        ],
        data=data,
        script=lambda: _script(data, s),
    )


def _fits(data: Dataset, s: Values) -> dict[str, AdaBoosted]:
    """Every job is asked for before any is waited for. The variants are compared only once all have finished."""
    fits = {}
    for variant in VARIANTS:
        with suppress(NothingYet):
            fits[variant] = _boost(data, AdaSpec(variant, s.depth, s.seed), s.rounds)
    if len(fits) < len(VARIANTS) or not all(fit.ending for fit in fits.values()):
        raise NothingYet
    return fits


def _curves(values: dict[str, np.ndarray]) -> list[Layer]:
    return [
        Lines(
            np.arange(1, len(y) + 1),
            y,
            _STYLES[variant][0],
            width=_STYLES[variant][1],
            dash="dot" if variant == "samme" else "solid",
            name=VARIANTS[variant],
        )
        for variant, y in values.items()
    ]


def _script(data: Dataset, s: Values) -> str:
    imports, preparation = preparation_source(data, "none")
    body = f"""\
        prepare = {preparation}.fit(X_train)
        Z_train, Z_test = prepare.transform(X_train), prepare.transform(X_test)

        # scikit-learn's AdaBoost is SAMME. With two classes that is Freund's rule, and Breiman's is half of it.
        for variant, rate in (("breiman", 0.5), ("freund", 1), ("samme", 1)):
            tree = DecisionTreeClassifier(max_depth={s.depth})
            model = AdaBoostClassifier(tree, n_estimators={s.rounds}, learning_rate=rate, random_state={s.seed})
            print(f"{{variant}}_accuracy:", model.fit(Z_train, y_train).score(Z_test, y_test))
    """
    imports += "\nfrom sklearn.ensemble import AdaBoostClassifier\nfrom sklearn.tree import DecisionTreeClassifier"
    return script("Three AdaBoost variants", imports, body, data)


TAB = Tab(
    "adaboost",
    "AdaBoost",
    view,
    presets=[Preset("Deep trees", {"depth": 6, "rounds": 50}, "Training accuracy climbs, and test accuracy does not.")],
)
