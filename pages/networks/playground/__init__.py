"""What does each neuron learn?"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from components.data_settings import load_plane
from components.drawable import drawable
from data.plane import Plane
from data.terrain import terrain
from models.dataset import TRAIN, VALIDATION
from models.errors import CannotFit
from models.network.assessment import LOSS
from models.network.history import epoch_cost, train
from models.network.snapshot import Snapshot
from pages.networks.playground import activities, export, pictures, words
from pages.networks.playground.settings import SETTINGS, plan_of
from services.lab import Lab, Tab, register
from services.settings import Values
from services.stages import job, stage
from services.view import Readout, Twin, View

VALIDATION_SHARE = 0.2  # held out with or without early stopping, so that the switch changes nothing else

_terrain = stage(terrain)
_train = job(
    train, "Training", when=lambda data, plan: bool(plan.features) and plan.epochs * epoch_cost(data, plan) > 47_000
)


def _view(s: Values, plane: Plane, panels: Callable[[Snapshot, str], dict[str, Any]]) -> View:
    data, plan = plane.data, plan_of(s)
    try:
        history = _train(data, plan)
    except CannotFit as problem:
        if plan.features:
            raise
        blind = pictures.without_inputs(plane, plan)
        return View(blind, sentence="", problem=str(problem), last_step=plan.epochs, data=data)
    shot = Snapshot(data, history, min(s.epoch, history.last_epoch))
    on_train, on_test, architecture = shot.score(data.train), shot.score(data.test), shot.network.architecture
    name, label, digits = ("accuracy", "accuracy", ".1%") if data.classes else ("r2", "R²", ".3f")
    return View(
        **panels(shot, words.stamp(shot)),
        sentence=words.sentence(shot, on_train, on_test),
        readouts=[
            Readout(f"train_{name}", f"Train {label}", on_train, digits),
            Readout(f"test_{name}", f"Test {label}", on_test, digits),
            Readout("n_parameters", "Parameters", architecture.n_parameters),
            Readout("train_loss", "Train loss", shot.scores[TRAIN, LOSS]),
            Readout("validation_loss", "Validation loss", shot.scores[VALIDATION, LOSS]),
            Readout("flops", "FLOPs a point", architecture.flops),
        ],
        equation=words.equation(shot),
        slots={
            "sizes": "-".join(map(str, architecture.sizes)),
            "n_weights": architecture.flops // 2,
            "n_train": len(data.train),
            "n_validation": len(data.validation),
            "n_test": len(data.test),
            "best_epoch": history.best_epoch,
        },
        notices=words.notices(shot),
        last_step=history.last_epoch,
        data=data,
        script=lambda: export.source(shot),
    )


@drawable
def network(s: Values) -> View:
    plane = load_plane(s, VALIDATION_SHARE)
    if s.data == "drawn":  # only the main picture can be drawn on, and it must not vanish under the pen
        return _view(
            s,
            plane,
            lambda shot, stamp: {
                "main": pictures.decision(plane, shot, stamp),
                "side": {"diagram": pictures.diagram(plane, shot, small=True), "loss": pictures.loss_curves(shot)},
            },
        )
    return _view(
        s,
        plane,
        lambda shot, stamp: {
            "main": pictures.diagram(plane, shot, stamp),
            "side": {"decision": pictures.decision(plane, shot, stamp, small=True), "loss": pictures.loss_curves(shot)},
        },
    )


@drawable
def surface(s: Values) -> View:
    plane = load_plane(s, VALIDATION_SHARE)
    return _view(
        s,
        plane,
        lambda shot, stamp: {
            "main": Twin(
                lambda: pictures.decision(plane, shot, stamp), lambda: pictures.decision_scene(plane, shot, stamp)
            ),
            "side": {"loss": pictures.loss_curves(shot), "accuracy": pictures.accuracy_curves(shot)},
        },
    )


def regression(s: Values) -> View:
    plane = _terrain(s.terrain, s.n, s.noise, s.seed, VALIDATION_SHARE)
    return _view(
        s,
        plane,
        lambda shot, stamp: {
            "main": Twin(
                lambda: pictures.heights(plane, shot, stamp), lambda: pictures.heights_scene(plane, shot, stamp)
            ),
            "side": {"diagram": pictures.diagram(plane, shot, small=True), "loss": pictures.loss_curves(shot)},
        },
    )


register(
    Lab(
        "/networks/playground",
        title="Playground",
        question="What does each neuron learn?",
        order=3,
        settings=SETTINGS,
        tabs=[
            Tab("network", "Inside the network", network, **activities.NETWORK),
            Tab("surface", "Decision surface", surface, **activities.SURFACE),
            Tab("regression", "Regression", regression, wide_side=True, **activities.REGRESSION),
        ],
        lesson=Path(__file__).with_name("lesson.md"),
    )
)
