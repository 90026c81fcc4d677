import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.dataset import TEST, TRAIN
from models.errors import CannotFit
from models.splitting import chronological_folds, repeated_folds, rolling_origins, split_in_time, split_rows


def test_a_stratified_split_keeps_each_class_share():
    y = np.repeat([0, 1, 2], [200, 40, 8])
    assert np.bincount(y[split_rows(y, 3) == TEST]).tolist() == [50, 10, 2]


def test_each_repeat_scores_every_row_once_in_a_new_deal():
    y = np.repeat([0, 1], [40, 20])
    folds = repeated_folds(y, 10, 3, seed=1)
    deals = np.concatenate([scored for _, scored in folds]).reshape(3, 60)
    assert (np.sort(deals) == np.arange(60)).all() and len(np.unique(deals, axis=0)) == 3
    assert all(y[scored].sum() == 2 and not set(fitted) & set(scored) for fitted, scored in folds)


@given(st.integers(0, 1000), st.integers(2, 10))
def test_folds_in_time_score_only_later_moments(seed, count):
    times = np.sort(np.random.default_rng(seed).integers(150, size=300))  # with ties
    for past, future in [*chronological_folds(times, count), *rolling_origins(times, count)]:
        assert times[past].max() < times[future].min() and (past == np.arange(future[0])).all()
    split = split_in_time(times)
    assert times[split == TRAIN].max() < times[split == TEST].min()


def test_six_origins_run_from_two_fifths_to_the_end():
    folds = rolling_origins(np.arange(731))
    assert [len(future) for _, future in folds] == [40] * 6
    assert folds[0][1][0] == 292 and folds[-1][1][-1] == 730


@pytest.mark.parametrize(
    "folds", [lambda: rolling_origins(np.arange(50)), lambda: chronological_folds(np.zeros(50), 3)]
)
def test_a_series_too_short_is_explained(folds):
    with pytest.raises(CannotFit):
        folds()
