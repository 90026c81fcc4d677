"""What the tabs of the AdaBoost lab share: the fit, what to say of its corners, and its script."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from components.colors import ACCENT, INK, faded
from components.figures import Axis, Figure
from components.layers import Layer
from components.outliers import load_spoiled_plane
from components.rounds import Played, ceiling, curve, part_curves, playable, rounds_figure
from components.scores import existing
from components.scripts import script
from components.surface import data_points, plane_figure, point_size
from components.tree_picture import cut_lines, leaf_boxes
from data.plane import Plane
from models.adaboost import LIGHTEST, AdaBoosted, AdaSpec, ada_round_cost, adaboost, error_limit
from models.arrays import Floats
from models.dataset import TEST, TRAIN, Dataset
from services.settings import Values
from services.view import Readout, View, show

MOST_ROUNDS = 500
LARGEST_EXPONENT = 708  # e^±708 are about the ends of double precision
NAMES = {"textbook": "Textbook", "breiman": "Breiman", "freund": "Freund", "samme": "SAMME"}

_LOG_ODDS = r"\ln\frac{1-«epsilon»}{«epsilon»}"
_ALPHAS = {
    "textbook": rf"\frac{{1}}{{2}}{_LOG_ODDS}",
    "breiman": rf"\frac{{1}}{{2}}{_LOG_ODDS}",
    "freund": _LOG_ODDS,
    "samme": rf"{_LOG_ODDS}+\ln(«n_classes»-1)",
}
_ALPHA_SOURCES = {"freund": "log_odds", "samme": "log_odds + np.log(K - 1)"}

_play = playable(adaboost, ada_round_cost)


@dataclass(frozen=True)
class Run:
    """The fit, at the player's round."""

    plane: Plane
    at: Played[AdaBoosted]

    @property
    def data(self) -> Dataset:
        return self.plane.data

    @property
    def model(self) -> AdaBoosted:
        return self.at.model

    @property
    def index(self) -> int:
        """Of this round, in the model's arrays."""
        return self.at.round - 1

    @property
    def learner(self) -> str:
        return "stump" if self.model.spec.depth == 1 else "tree"

    @property
    def perfect(self) -> bool:
        return bool(self.model.epsilons[self.index] == 0)

    def view(self, main: Any, sentence: str, readouts: list[Readout], side: dict[str, Any], **slots: Any) -> View:
        model, index, variant = self.model, self.index, self.model.spec.variant
        if self.perfect:
            sentence = (
                f"{self.learner.capitalize()} {self.at.round} makes no mistake on the training points, so ε = 0 and "
                "its vote is infinite. It decides alone, and boosting ends: there is nothing left to reweigh."
            )
        update = r"e^{-\alpha y_i h(x_i)}" if variant == "textbook" else r"e^{\alpha}\text{ if }h(x_i)\ne y_i"
        return View(
            main,
            sentence=sentence,
            readouts=[
                Readout("epsilon", "Error ε", model.epsilons[index]),
                Readout("alpha", "Vote α", model.alphas[index]),
                *readouts,
                Readout("train_error", "Train error", model.errors[TRAIN, index], ".1%"),
                Readout("test_error", "Test error", existing(model.errors[TEST, index]), ".1%"),
            ],
            side=side,
            equation=rf"\alpha_{{«round»}}={_ALPHAS[variant]}=«alpha» \qquad w_i\leftarrow w_i\,{update}",
            slots={"round": self.at.round, "n_classes": len(self.data.classes), "n_train": len(self.data.train)}
            | slots,
            notices=[*self._notices(), *self.at.notices, *self.data.notices],
            last_step=self.at.last_step,
            data=self.data,
            script=lambda: _script(self.data, model.spec, self.at.round),
        )

    def _notices(self) -> list[str]:
        model, notices = self.model, []
        if model.ending == "chance":
            limit = error_limit(model.spec.variant, len(self.data.classes))
            remedy = "SAMME or deeper trees" if error_limit("samme", len(self.data.classes)) > limit else "deeper trees"
            notices.append(
                f"Boosting ends after round {model.rounds}: the next {self.learner} gets {limit:.0%} or more of the "
                f"weight wrong, which earns no vote. Try {remedy}."
            )
        if model.ending == "perfect":
            notices.append(f"Boosting ends at round {model.rounds}, whose {self.learner} makes no mistake.")
        exponent = model.unnormalized_exponent(self.at.round)
        if abs(exponent) > LARGEST_EXPONENT:
            notices.append(
                f"Left to multiply, a weight would {'overflow' if exponent > 0 else 'underflow'} (its logarithm is "
                f"{show(exponent)}), so each round rescales them to sum to 1 and keeps them above 2×10⁻¹⁶."
            )
        elif floored := int((model.weights[self.index] <= LIGHTEST).sum()):
            notices.append(f"Weights held at the floor of 2×10⁻¹⁶, so that they can grow again: {floored:,}.")
        return notices

    def sizes(self, scale: float = 1) -> Floats:
        """A point's area follows the weight that this round's tree was grown on."""
        sizes = np.zeros(len(self.data.y), np.float32)
        relative = self.model.weights[self.index] * len(self.data.train)
        sizes[self.data.split == TRAIN] = np.clip(scale * point_size(self.data) * np.sqrt(relative), 2.5, scale * 50)
        return sizes

    def weighted_points(self, scale: float = 1) -> list[Layer]:
        return data_points(self.data, self.sizes(scale), held_out=False)

    def tree_figure(self) -> Figure:
        tree, window = self.model.trees[self.index], self.plane.grid
        layers = [leaf_boxes(tree, window, 0.25), cut_lines(tree, window, ACCENT, width=2), *self.weighted_points(0.55)]
        return plane_figure(f"{self.learner.capitalize()} {self.at.round} alone", self.plane, layers, bare=True)

    def error_figure(self, *, with_bound: bool = False) -> Figure:
        model, curves = self.model, part_curves(self.model.errors)
        if not with_bound:
            top = ceiling(1.1 * float(np.nanmax(model.errors)))
            return rounds_figure("Error of the vote", Axis("", (-0.02 * top, top), format=".0%"), self.at, curves)
        curves.append(curve(model.exponential_loss, faded(ACCENT, 0.45), "Exponential loss", width=5))
        curves.append(curve(model.bound(), INK, "Bound", dash="dash", width=1.5))
        title = "The loss is a ceiling on the training error"
        return rounds_figure(title, Axis("", (-0.02, 1)), self.at, curves, weight=1.4)


def run(s: Values) -> Run:
    plane = load_spoiled_plane(s)
    return Run(plane, _play(plane.data, AdaSpec(s.variant, s.depth, s.seed), MOST_ROUNDS, s.rounds))


def _script(data: Dataset, spec: AdaSpec, rounds: int) -> str:
    textbook = spec.variant == "textbook"
    stress = "2 * alpha * wrong)  # once rescaled, the same as w·exp(−αyh)" if textbook else "alpha * wrong)"
    body = f"""
        K, X, n = len(CLASSES), np.vstack([X_train, X_test]), len(y_train)
        random = np.random.RandomState({spec.seed})
        weights, votes = np.ones(n) / n, np.zeros((len(X), K))
        for _ in range({rounds}):
            weights = np.maximum(weights, np.finfo(float).eps)
            tree = DecisionTreeClassifier(max_depth={spec.depth}, random_state=random.randint(2**31 - 1))
            predicted = tree.fit(X_train, y_train, sample_weight=weights).predict(X)
            wrong = predicted[:n] != y_train
            epsilon = np.average(wrong, weights=weights)
            if epsilon == 0:  # an infinite vote
                alpha, votes = np.inf, np.eye(K)[predicted]
                break
            log_odds = np.log((1 - epsilon) / epsilon)
            alpha = {_ALPHA_SOURCES.get(spec.variant, "log_odds / 2")}
            votes += alpha * np.eye(K)[predicted]
            weights = np.exp(np.log(weights) + {stress}
            weights /= weights.sum()
        print("epsilon:", epsilon)
        print("alpha:", alpha)
        print("train_error:", np.mean(votes[:n].argmax(axis=1) != y_train))
        if len(y_test):
            print("test_error:", np.mean(votes[n:].argmax(axis=1) != y_test))
    """
    return script(f"AdaBoost: {NAMES[spec.variant]}", "from sklearn.tree import DecisionTreeClassifier", body, data)
