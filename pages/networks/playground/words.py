"""What the playground says about a network: a sentence, and the formulas in use."""

import math

import numpy as np

from models.activations import ACTIVATIONS, LEAK
from models.arrays import Floats
from models.dataset import TRAIN, VALIDATION
from models.network.assessment import LOSS
from models.network.snapshot import Snapshot
from services.view import show

OUTPUTS = {
    "linear": r"\tfrac12(\hat y-y)^2",
    "sigmoid": r"-\ln\,P(y)",
    "softmax": r"-\ln \operatorname{softmax}(z)_y",
}
JUMPY = 0.05  # a loss that moves by this share of itself in a typical epoch is not settling
STEPS = {"sgd": "g", "momentum": "v", "rmsprop": r"g/\sqrt{s}", "adam": r"\hat v/\sqrt{\hat s}"}


def equation(shot: Snapshot) -> str:
    plan, recipe = shot.history.plan, shot.history.plan.recipe
    formula = ACTIVATIONS[plan.activation].formula.replace(r"\alpha", str(LEAK))
    parts = [rf"a=f(Wa'+b),\ f(z)={formula}"] if plan.hidden else ["z=Wx+b"]
    if plan.batch_norm:
        parts[0] = parts[0].replace("Wa'", r"\gamma\tfrac{Wa'-\mu}{\sigma}")
    parts.append(rf"L=\operatorname{{mean}}\,[{OUTPUTS[shot.network.architecture.output]}]=«train_loss»")
    pull = r"+«decay»\,\operatorname{sign}w" if recipe.l1 else r"+«decay»\,w" if recipe.l2 else ""
    step = rf"w\leftarrow w-«rate»\,{STEPS[recipe.optimizer]}"
    return r"\qquad ".join([*parts, step + rf",\ g=\nabla L{pull}"])


def stamp(shot: Snapshot) -> str:
    return f"Diverged in epoch {len(shot.history.scores)}" if shot.history.ending == "diverged" else ""


def notices(shot: Snapshot) -> list[str]:
    history, said = shot.history, list(shot.data.notices)
    if history.ending == "budget":
        said.append(
            f"Training ended after {len(history.scores) - 1} of the {history.plan.epochs} epochs, the most that a run "
            "of this size is given. Larger batches or a smaller network go further."
        )
    if history.plan.patience is not None and not history.stops_early:
        said.append("There are no validation points to stop by, so every epoch was run. Add some, or pick other data.")
    return said


def sentence(shot: Snapshot, train: float, test: float) -> str:
    """`train` and `test` are accuracies, or R² for a numeric target."""
    history, plan = shot.history, shot.history.plan
    if history.ending == "diverged":
        return (
            f"Training diverged in epoch {len(history.scores)}: the steps overshot, and the weights ran away. "
            f"This is epoch {shot.epoch}. Lower the rate."
        )
    if shot.data.classes:
        scores = f"{train:.1%} right in training" + ("" if math.isnan(test) else f" and {test:.1%} on test points")
    else:
        scores = f"R² {train:.2f} in training" + ("" if math.isnan(test) else f" and {test:.2f} on test points")
    scores = scores.replace("-", "−")
    cut_short = history.stops_early and history.last_epoch < len(history.scores) - 1
    if cut_short and shot.epoch == history.last_epoch and history.ending != "running":
        return (
            f"Early stopping kept epoch {shot.epoch} of {len(history.scores) - 1}, for its validation loss: {scores}."
        )
    if shot.epoch == 0:
        return f"The weights are still random: {scores}. Press play."
    dead = sum(int(layer.sum()) for layer in shot.dead)
    casualties = f" {dead} of the {sum(plan.hidden)} units {'is' if dead == 1 else 'are'} dead." if dead else ""
    return f"{_diagnosis(shot)}: {scores}.{casualties}"


def _diagnosis(shot: Snapshot) -> str:
    plan = shot.history.plan
    losses = shot.history.scores[: shot.epoch + 1, :, LOSS]
    train, held_out = losses[:, TRAIN], losses[:, VALIDATION]
    recent = train[-max(len(train) // 5, 2) :]
    if shot.epoch >= 5 and np.median(recent) > 1.15 * train[0]:
        return "The steps overshoot, and the loss is higher than it was at the start. Lower the rate. For now"
    if shot.epoch >= 20 and _jumpiness(train) > JUMPY and np.median(recent) > 0.3 * _constant_loss(shot):
        return "The loss jumps about from one epoch to the next, for the steps are too long. Lower the rate. For now"
    if not plan.hidden or plan.activation == "linear":
        raw = set(plan.features) <= {"x1", "x2"}
        shape = "the boundary can only be straight" if shot.data.classes else "the surface can only be flat"
        cause = "Linear layers collapse into one" if plan.hidden else "There is no hidden layer"
        return f"{cause}, so {shape if raw else 'every bend comes from the input features'}"
    if plan.activation == "threshold":
        return "A threshold's slope is 0, so no gradient reaches the hidden layers and only the output layer learns"
    remedies = {"weight decay": plan.recipe.l1 or plan.recipe.l2, "dropout": plan.recipe.dropout}
    held_back = " and ".join(name for name, strength in remedies.items() if strength)
    poor = train[-1] > 0.6 * _constant_loss(shot)
    if not held_back and recent.min() > 2 * train.min() + 0.1:
        return f"The loss was far lower at epoch {train.argmin()}, until long steps undid that. Lower the rate. For now"
    if shot.epoch >= 20 and poor and not held_back and shot.flattest_layer() > 0.9:
        return "A layer has gone nearly flat, and passes little gradient back. Try a lower rate or more units. For now"
    if shot.epoch >= 20 and recent.min() > 0.97 * _constant_loss(shot):
        return f"Stalled. After {shot.epoch} epochs the network does hardly better than a constant guess"
    if held_out[-1] > 1.5 * held_out.min() + 0.1 and held_out[-1] > 1.5 * train[-1]:
        return f"Overfitting, for the validation loss has risen since epoch {held_out.argmin()}"
    if shot.epoch == plan.epochs and (poor or train[-1] > 0.1):
        earlier, later = (np.median(half) for half in np.array_split(recent, 2))
        if later < 0.95 * earlier:
            return "The loss is still falling, so train for longer (under Training). So far"
    if poor:
        if shot.epoch < plan.epochs:
            return f"After {shot.epoch} epoch{'s' * (shot.epoch > 1)} much of the loss is left"
        advice = f"less {held_back}" if held_back else "more units"
        return f"Much of the loss is left. Try {advice}, more epochs or another rate. So far"
    if held_back and not math.isnan(held_out[-1]):
        return f"With {held_back}, the gap between the two losses is {show(abs(held_out[-1] - train[-1]), '.2g')}"
    then = " and later layers combine them" if len(plan.hidden) > 1 else " and the output adds them up"
    first = (
        f"Each first-layer unit makes one straight {'band' if plan.activation == 'gaussian' else 'cut'}"
        if set(plan.features) <= {"x1", "x2"}
        else "The first layer mixes the features"
    )
    return first + then


def _jumpiness(losses: Floats) -> float:
    """How much the loss typically moves in an epoch, as a share of itself, over the latter half of the run."""
    latter = losses[len(losses) // 2 :]
    return float(np.median(np.abs(np.diff(latter)) / np.maximum(latter[1:], 1e-12)))


def _constant_loss(shot: Snapshot) -> float:
    """That of the best prediction that ignores the inputs: the classes' entropy, or half of a unit variance."""
    if not shot.data.classes:
        return 0.5
    shares = np.bincount(shot.data.train.y) / len(shot.data.train)
    return float(-(shares * np.log(shares)).sum())
