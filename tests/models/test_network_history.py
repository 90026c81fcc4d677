import pickle
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, log_loss

from data.plane import generated_plane
from models.dataset import TRAIN, VALIDATION
from models.network import history as module
from models.network.assessment import ACCURACY, LOSS
from models.network.estimator import probabilities
from models.network.history import Plan, train
from models.network.training import Recipe
from models.progress import finish

PLAN = Plan(("x1", "x2", "sine1"), (5, 4), "tanh", False, Recipe(dropout=0.2, l2=0.01), 40)


def sample(shape="moons"):
    return generated_plane(shape, 120, 0.4, 3, 0, 0.2).data


@pytest.mark.parametrize("shape", ["moons", "blobs"])
@pytest.mark.parametrize("batch_norm", [False, True])
def test_the_curves_score_the_network_of_each_epoch(shape, batch_norm):
    data = sample(shape)
    history = finish(train(data, replace(PLAN, batch_norm=batch_norm)))
    for epoch in (0, 17, 40):
        for part, rows in ((TRAIN, data.train), (VALIDATION, data.validation)):
            predicted = probabilities(history.network_at(epoch), history.encoding.inputs(rows.X))
            assert history.scores[epoch, part, LOSS] == pytest.approx(log_loss(rows.y, predicted))
            assert history.scores[epoch, part, ACCURACY] == accuracy_score(rows.y, predicted.argmax(axis=1))


def test_a_run_too_large_to_keep_is_replayed_exactly(monkeypatch):
    kept = finish(train(sample(), PLAN))
    monkeypatch.setattr(module, "KEPT_NUMBERS", 300)
    replayed = pickle.loads(pickle.dumps(finish(train(sample(), PLAN))))
    assert replayed.path is None and 2 < len(replayed.forks) < 10
    for epoch in (40, 13, 0, 13, 39):
        assert list(replayed.network_at(epoch).theta) == list(kept.path[epoch])


def test_training_longer_continues_the_same_run():
    short, long = (finish(train(sample(), replace(PLAN, epochs=epochs))) for epochs in (40, 700))
    assert (long.path[:41] == short.path).all()


def test_held_out_rows_have_no_say_in_the_weights():
    data, plan = sample(), replace(PLAN, batch_norm=True)
    moved = replace(data, X=np.where(data.split[:, None] == TRAIN, data.X, 50.0))
    first, second = (finish(train(each, plan)).network_at(40) for each in (data, moved))
    assert (first.theta == second.theta).all() and (first.moments[:, 3:-1] == second.moments[:, 3:-1]).all()


def test_early_stopping_waits_out_its_patience_and_keeps_the_best():
    plan = replace(PLAN, recipe=Recipe(rate=0.05), epochs=1000)
    losses = finish(train(sample(), plan)).scores[:, VALIDATION, LOSS]
    end = next(epoch for epoch in range(len(losses)) if epoch - losses[: epoch + 1].argmin() >= 15)
    stopped = finish(train(sample(), replace(plan, patience=15)))
    assert (stopped.ending, len(stopped.scores) - 1, stopped.last_epoch) == ("stopped", end, end - 15)


def test_the_largest_network_can_be_seen_from_its_first_epochs():
    plan = replace(PLAN, hidden=(16,) * 6, epochs=3000)
    partial = next(train(sample(), plan)).partial()
    assert partial.ending == "running" and 0 < partial.last_epoch < 50
    assert np.isfinite(partial.network_at(partial.last_epoch).theta).all()


def test_a_run_ends_with_its_budget(monkeypatch):
    monkeypatch.setattr(module, "BUDGET", 9.5 * module.epoch_cost(sample(), PLAN))
    history = finish(train(sample(), PLAN))
    assert (history.ending, history.last_epoch) == ("budget", 10)
