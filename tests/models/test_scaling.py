import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from components.preparation_script import preparation_source
from models.dataset import TEST, TRAIN, Dataset
from models.scaling import fit_scaler


@pytest.mark.parametrize("kind", ["standard", "minmax", "none"])
@given(seed=st.integers(0, 999), categorical=st.sets(st.integers(0, 3)), gaps=st.sampled_from([0, 0.2, 0.8]))
def test_preparation_equals_the_exported_scikit_learn_transformer(kind, seed, categorical, gaps):
    random = np.random.default_rng(seed)
    X = random.normal(5, 3, (16, 4))
    X[:, sorted(categorical)] = random.integers(0, 6, (16, len(categorical)))
    X[random.random(X.shape) < gaps] = np.nan
    levels = tuple(tuple("abcdef") if feature in categorical else () for feature in range(4))
    data = Dataset(X, np.zeros(16), np.repeat([TRAIN, TEST], 8), tuple("pqrs"), levels=levels)

    imports, expression = preparation_source(data, kind)
    names = {}
    exec(imports, names)
    expected = eval(expression, names).fit(data.train.X).transform(X)
    np.testing.assert_allclose(fit_scaler(data.train.X, kind, data.categorical)(X), expected, atol=1e-12)


def test_held_out_rows_get_the_training_mean_and_no_indicator_of_their_own():
    prepare = fit_scaler(np.array([[0.0, 1], [2, 3]]), "none", (0,))
    assert prepare(np.array([[1, np.nan], [2, 100]])).tolist() == [[2, 0, 0], [100, 0, 1]]
    assert prepare.sources.tolist() == [1, 0, 0]


def test_a_constant_column_with_a_gap_has_no_scale():
    assert fit_scaler(np.array([[0.1], [0.1], [0.1], [np.nan]])).scale.tolist() == [1]
