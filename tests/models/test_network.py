import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, log_softmax, ndtr
from sklearn.datasets import make_blobs, make_moons
from sklearn.model_selection import cross_val_score
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from models.activations import ACTIVATIONS
from models.errors import CannotFit
from models.network.estimator import NetworkClassifier, NetworkRegressor, encode
from models.network.gradient_check import central_differences, relative_error
from models.network.network import NO_DROPOUT, OUTPUTS, Architecture, initialize
from models.network.training import Recipe, Trainer, converge
from models.optimizers import blank_memory, make_rule, update

REFERENCE = {
    "threshold": lambda z: 1.0 * (z > 0),
    "linear": lambda z: z,
    "sigmoid": expit,
    "tanh": np.tanh,
    "gaussian": lambda z: np.exp(-(z**2)),
    "relu": lambda z: np.maximum(z, 0),
    "leaky_relu": lambda z: np.maximum(z, 0.1 * z),
    "elu": lambda z: np.where(z > 0, z, np.expm1(np.minimum(z, 0))),
    "gelu": lambda z: z * ndtr(z),
}
MOONS = make_moons(120, noise=0.25, random_state=0)


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_activations_and_slopes(name):
    z, f = np.append(np.linspace(-9, 9, 200), [-800, 800, 1e-4, -2e-3]), REFERENCE[name]
    assert ACTIVATIONS[name](z) == pytest.approx(f(z), rel=1e-11, abs=1e-300)
    assert ACTIVATIONS[name].derivative(z) == pytest.approx((f(z + 1e-6) - f(z - 1e-6)) / 2e-6, abs=1e-6)


def test_the_own_exponential_keeps_every_digit():
    z = np.geomspace(1e-300, 700, 20_000)
    assert ACTIVATIONS["tanh"](z) == pytest.approx(np.tanh(z), rel=1e-15, abs=0)
    assert ACTIVATIONS["sigmoid"](-z) == pytest.approx(expit(-z), rel=1e-15, abs=0)
    np.testing.assert_equal(ACTIVATIONS["tanh"]([np.inf, -np.inf, 1e300, np.nan]), [1, -1, 1, np.nan])


@pytest.mark.parametrize(
    ("name", "rate", "loss"),
    [("sgd", 0.05, 0.0169794), ("momentum", 0.01, 0.213016), ("rmsprop", 0.1, 0.00109962), ("adam", 0.3, 0.00263423)],
)
def test_optimizers_on_the_bowl(name, rate, loss):
    theta, memory, curvature = np.array([-4.0, 4.0]), blank_memory(2), np.array([20.0, 1.0])
    for step in range(1, 61):
        update(make_rule(name, rate), theta, curvature * theta, memory, step)
    assert curvature @ theta**2 / 2 == pytest.approx(loss, rel=1e-5)


@pytest.mark.parametrize(
    ("sizes", "parameters", "flops"),
    [((7, 4, 1), 37, 64), ((7, 4, 3, 3, 1), 63, 104), ((784, 256, 128, 10), 235_146, 469_504)],
)
def test_counts(sizes, parameters, flops):
    assert (Architecture(sizes).n_parameters, Architecture(sizes).flops) == (parameters, flops)


@pytest.mark.parametrize("output", OUTPUTS)
@pytest.mark.parametrize("activation", [name for name in ACTIVATIONS if name != "threshold"])
@settings(max_examples=12)
@given(
    hidden=st.lists(st.integers(2, 4), max_size=3),
    batch_norm=st.booleans(),
    residual=st.booleans(),
    dropout=st.booleans(),
    l1=st.sampled_from([0, 0.03]),
    l2=st.sampled_from([0, 0.1]),
    seed=st.integers(0, 1000),
)
def test_gradients_match_finite_differences(activation, output, hidden, batch_norm, residual, dropout, l1, l2, seed):
    random, sizes = np.random.default_rng(seed), (3, *hidden, 3)
    network = initialize(Architecture(sizes, activation, output, batch_norm=batch_norm, residual=residual), seed)
    network = network.at(network.theta + random.normal(0, 0.2, network.theta.size))
    X, Y = random.normal(size=(9, 3)), np.eye(3)[random.integers(3, size=9)]
    mask = (random.random((sum(sizes), 9)) > 0.25) / 0.75 if dropout else NO_DROPOUT

    def trace(theta):
        return network.at(theta).trace(X, Y, l1=l1, l2=l2, mask=mask)

    numeric = central_differences(lambda thetas: np.array([trace(each).loss for each in thetas]), network.theta)
    assert relative_error(trace(network.theta).gradient, numeric) < 1e-7


def test_losses_stay_exact_at_huge_scores():
    network = initialize(Architecture((2, 3), output="softmax"), scale=900.0)
    X, Y = MOONS[0], np.eye(3)[MOONS[1]]
    assert network.loss(X, Y) == pytest.approx(-(Y * log_softmax(X @ network.weights[0].T, axis=1)).sum(axis=1).mean())


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("optimizer", ["sgd", "momentum", "adam"])
@pytest.mark.parametrize(("activation", "classes"), [("tanh", 2), ("relu", 3), ("sigmoid", 0)])
def test_training_tracks_scikit_learn_from_equal_weights(optimizer, activation, classes):
    X, y = make_blobs(90, centers=classes or 3, cluster_std=3, random_state=1)
    X = X / 5
    Y, output = encode(y, classes) if classes else (y[:, None] * 1.0, "linear")
    start = initialize(Architecture((2, 6, 5, Y.shape[1]), activation, output))

    class FromEqualWeights(MLPClassifier if classes else MLPRegressor):
        def _init_coef(self, fan_in, fan_out, dtype):
            layer = len(self.coefs_)
            return start.weights[layer].T.copy(), start.biases[layer].copy()

    theirs = FromEqualWeights(
        hidden_layer_sizes=(6, 5),
        activation="logistic" if activation == "sigmoid" else activation,
        solver="adam" if optimizer == "adam" else "sgd",
        momentum=0.9 * (optimizer == "momentum"),
        nesterovs_momentum=False,
        learning_rate_init=0.02,
        alpha=0.01 * len(X),  # it divides by the batch size
        batch_size=len(X),
        max_iter=40,
        n_iter_no_change=40,
    ).fit(X, y)
    trainer = Trainer(start, X, Y, Recipe(optimizer, 0.02, len(X), l2=0.01))
    tolerance = 2e-3 if optimizer == "adam" else 1e-9  # its Adam adds ε before the bias correction
    assert trainer.run(40) == pytest.approx(theirs.loss_curve_, rel=tolerance)
    for ours, coefficients in zip(trainer.network().weights, theirs.coefs_, strict=True):
        assert pytest.approx(coefficients, abs=tolerance) == ours.T


def test_minibatches_visit_every_row_once_an_epoch():
    X, Y = MOONS[0], MOONS[1][:, None] * 1.0
    start = initialize(Architecture((2, 4, 1), output="sigmoid"))
    trainer = Trainer(start, X, Y, Recipe("sgd", 1e-7, batch_size=8))
    trainer.run(1)
    assert (start.theta - trainer.theta) / (15 * 1e-7) == pytest.approx(start.trace(X, Y).gradient, abs=1e-5)


def test_a_run_is_the_same_however_it_is_cut():
    start, recipe = initialize(Architecture((2, 5, 1), output="sigmoid")), Recipe(dropout=0.2)
    whole, parts = (Trainer(start, MOONS[0], MOONS[1][:, None], recipe) for _ in range(2))
    assert list(whole.run(7)) == [*parts.run(3), *parts.run(4)]


def test_dropout_is_unbiased_in_training_and_absent_from_prediction():
    start, X = initialize(Architecture((2, 8, 1), "tanh")), np.tile([[0.7, -1.2]], (40_000, 1))
    trainer = Trainer(start, X, np.zeros((len(X), 1)), Recipe("sgd", 1.0, len(X), dropout=0.4))
    trainer.run(1)  # with y = 0, one step lowers the output's bias by the mean output under dropout
    W1, W2 = start.weights
    plain = (W2 @ np.tanh(W1 @ X[0])).item()
    assert start.predict(X[:3]) == pytest.approx(plain)
    assert -trainer.network().biases[-1].item() == pytest.approx(plain, abs=0.02)
    assert abs(plain) > 0.1


def test_batch_normalization_predicts_by_the_training_rows():
    X, y = MOONS
    model = NetworkClassifier((6,), batch_norm=True, dropout=0.2, epochs=20).fit(X, y)
    (W1, b1, gamma), (W2, b2, _) = model.network_.architecture.split(model.network_.theta)
    z, new = X @ W1.T, X[:5] + 1
    hidden = np.tanh(gamma * (new @ W1.T - z.mean(axis=0)) / np.sqrt(z.var(axis=0) + 1e-5) + b1)
    assert model.predict_proba(new)[:, 1] == pytest.approx(expit(hidden @ W2.T + b2)[:, 0])
    assert model.predict_proba(new[:1]) == pytest.approx(model.predict_proba(new)[:1])


def test_lbfgs_without_hidden_layers_is_least_squares():
    X, Y = MOONS[0], MOONS[1][:, None] * 1.0
    network, _, converged = converge(initialize(Architecture((2, 1))), X, Y, 0, 200)
    assert converged
    assert network.theta == pytest.approx(np.linalg.lstsq(np.c_[X, np.ones(len(X))], Y[:, 0])[0], abs=1e-4)
    assert not converge(initialize(Architecture((2, 8, 1), "tanh")), X, Y, 0, 3)[2]


def test_what_cannot_be_trained_says_why():
    with pytest.raises(CannotFit, match="diverged in epoch"):
        NetworkRegressor(activation="linear", optimizer="sgd", rate=10).fit(*MOONS)
    with pytest.raises(CannotFit, match="two examples"):
        NetworkClassifier(batch_norm=True, batch_size=1).fit(*MOONS)
    with pytest.raises(ValueError, match="optimizer must be"):
        NetworkClassifier(optimizer="newton").fit(*MOONS)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learn_takes_the_estimators():
    check_estimator(NetworkClassifier(epochs=30))
    check_estimator(NetworkRegressor(epochs=30))
    assert cross_val_score(make_pipeline(StandardScaler(), NetworkClassifier()), *MOONS, cv=3).mean() > 0.88
