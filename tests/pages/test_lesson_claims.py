"""What the lectures' notes and checkpoints say, and the homework's solutions on several students' seeds."""

import math

import pytest

from services.config import ROOT
from services.lessons import read_lesson

STEPS = {step.title: step for path in (ROOT / "data" / "lessons").glob("*.md") for step in read_lesson(path).steps}

# Each claim is given `at(**changes)`: the readouts of its step after those changes.
LECTURES = {
    "No hidden layer": lambda at: at().train_accuracy < 0.75,
    "Depth without a bend": lambda at: at().train_accuracy < 0.75,
    "Three cuts make a ring": lambda at: at().test_accuracy > 0.95,
    "A stride for each weight": lambda at: max(at().loss_adam, at().loss_rmsprop) < at().loss_sgd / 10,
    "What mended it": lambda at: 0.1 < at().measured < 10 and at(init="xavier").measured < 0.01,
    "Weight decay": lambda at: (
        at().train_loss > at(penalty="none").train_loss
        and at().validation_loss < at(penalty="none").validation_loss
        and at().test_accuracy > at(penalty="none").test_accuracy
    ),
    "Checkpoint: a stalled network": lambda at: (
        at(activation="relu").test_accuracy > 0.9 > 0.65 > max(at().test_accuracy, at(rate=0.01).test_accuracy)
    ),
    "Checkpoint: a steeper bowl": lambda at: at().loss_sgd < 0.01 and not (at(kappa=40).loss_sgd or math.inf) < 1e3,
    "Only support vectors count": lambda at: math.isclose(
        at().margin_width, at(prune=False).margin_width, rel_tol=1e-4
    ),
    "What may be a kernel": lambda at: at().n_negative > 0,
    "C is the price": lambda at: at().n_support > 224 / 2 > 2 * at(C=100).n_support,
    "Units matter": lambda at: at(scale="standard").test_accuracy > at().test_accuracy + 0.1,
    "Checkpoint: islands": lambda at: (
        at().train_accuracy == 1
        and at(gamma=0.5).test_accuracy > at().test_accuracy + 0.03
        and at(C=10_000).test_accuracy <= at().test_accuracy
    ),
    "Checkpoint: the price of slack": lambda at: (
        at(C=10).margin_width < at().margin_width and at(C=10).n_support < at().n_support
    ),
    "Too deep": lambda at: at().train_accuracy == 1 > 0.9 > at().test_accuracy,
    "Checkpoint: stumps on the rings": lambda at: at().train_error > 0.05,
    "Checkpoint: a smaller rate": lambda at: 5 < at(rate=0.01).best_round / at().best_round < 20,
}


HOMEWORK = {
    "The best ε": lambda at: min(range(2, 10), key=lambda p: at(epsilon=10**-p).relative_error) in (4, 5, 6),
    "Find the bug": lambda at: not at().passed,
    "A bug that hides": lambda at: at().passed and not at(activation="tanh").passed,
    "The bound": lambda at: at(depth=10).bound < 1e-6 < at(depth=9).bound,
    "A ranking that misleads": lambda at: at().mean_field < at(activation="tanh").mean_field < 0.05 < at().measured,
    "Two remedies": lambda at: (
        at().measured < 1e-3 < min(at(residual=True).measured, at(activation="relu", init="he").measured)
    ),
    "Skill from nowhere": lambda at: at().r2_flexible_random > 0.3 > 0 > at().r2_flexible_chronological,
    "How much memory it takes": lambda at: at(phi=0.75).r2_flexible_random < 0.3 < at(phi=0.95).r2_flexible_random,
    "Count them": lambda at: at().n_support > at(C=1).n_support >= at(C=100).n_support > 0,
    "Delete the rest": lambda at: math.isclose(at().margin_width, at(prune=True).margin_width, rel_tol=1e-4),
    "Both ends of γ": lambda at: 2 * at().n_support < min(at(gamma=0.001).n_support, at(gamma=100).n_support),
    "A refutation": lambda at: at().n_negative > 0,
    "What one sample shows": lambda at: at().n_negative == 0,
    "An exception": lambda at: at().n_negative == 1,
    "Where the error goes": lambda at: (
        0.35 < at().bagged_variance / at().single_variance < 0.65
        and at(learner="cubic").single_bias2 > 5 * at(learner="cubic").single_variance
    ),
    "The floor of the variance": lambda at: at().floor > 3 * at().independent,
    "Three classifiers": lambda at: abs(at().gain_logistic) < 0.015,
    "The closed form": lambda at: math.isclose(at().searched_step, math.log(1 / at().epsilon - 1) / 2, abs_tol=1e-4),
    "The bound on training error": lambda at: all(at(rounds=r).train_error <= at(rounds=r).bound for r in (5, 20, 200)),
    "More classes": lambda at: (round(at().alpha_freund, 3), round(at().alpha_samme, 3)) == (-0.405, 0.693),
    "Count the features": lambda at: (at().n_features, at(d=100, power=6).n_features) == (126, 1_705_904_746),
    "The same model": lambda at: at().kernel_cv_error == at().weighted_cv_error,
    "When features win": lambda at: at(m=48).agreement > 0.95,
}


@pytest.mark.parametrize(
    ("title", "seed"),
    [*((title, None) for title in LECTURES), *((title, seed) for title in HOMEWORK for seed in (17, 4242, 9999))],
)
def test_claim(readouts, title, seed):
    step = STEPS[title]
    settings = step.settings | ({} if seed is None else {"seed": seed})
    assert (LECTURES | HOMEWORK)[title](lambda **changes: readouts(step.path, **settings | changes))
