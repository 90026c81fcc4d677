import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier

from data.plane import generated_plane
from models.dataset import TEST
from models.impurity import MEASURES, all_cuts
from models.tree_growth import cells, grow

PLANES = st.builds(
    generated_plane,
    st.sampled_from(["moons", "xor", "blobs"]),
    st.just(80),
    st.just(0.6),
    st.just(4),
    st.integers(0, 99),
)
IMPURITIES = st.sampled_from(["gini", "entropy"])


@given(plane=PLANES, depth=st.integers(1, 8), leaf=st.integers(1, 6), impurity=IMPURITIES)
def test_each_stage_is_scikit_learns_tree_with_that_many_leaves(plane, depth, leaf, impurity):
    data = plane.data
    growth = grow(data, depth, leaf, impurity, 3)
    for splits in range(1, growth.splits + 1):
        theirs = DecisionTreeClassifier(criterion=impurity, max_depth=depth, min_samples_leaf=leaf, random_state=3)
        theirs.set_params(max_leaf_nodes=splits + 1).fit(data.train.X, data.train.y)
        assert np.allclose(growth.after(splits).predict(data.X), theirs.predict_proba(data.X))
        assert growth.accuracies[TEST, splits] == pytest.approx(theirs.score(data.test.X, data.test.y))


@given(plane=PLANES)
def test_the_leaves_tile_the_window_and_hold_their_own_points(plane):
    tree, X = grow(plane.data, 6, 1, "gini", 0).tree, plane.data.X
    box = cells(tree, plane.grid)
    areas = np.diff(box).prod(axis=1).ravel()
    assert areas[tree.is_leaf].sum() == pytest.approx(areas[0])
    own = box[tree.leaves(X)]
    assert ((own[..., 0] < X) & (own[..., 1] >= X)).all()


@given(plane=PLANES, impurity=IMPURITIES)
def test_the_best_cut_is_scikit_learns_stump(plane, impurity):
    train = plane.data.train
    nodes = DecisionTreeClassifier(criterion=impurity, max_depth=1).fit(train.X, train.y).tree_
    gain = nodes.impurity[0] - nodes.n_node_samples[1:] @ nodes.impurity[1:] / len(train)
    cuts = [all_cuts(column, train.y, len(plane.data.classes)) for column in train.X.T]
    assert max(each.best(impurity)[1] for each in cuts) == pytest.approx(gain)
    theirs = cuts[nodes.feature[0]]
    assert theirs.gains(impurity)[theirs.index(nodes.threshold[0])] == pytest.approx(gain)


def test_known_impurities_and_a_cut_that_only_curved_measures_see():
    assert [measure(np.array([0.5, 0.25, 0.25])) for measure in MEASURES.values()] == pytest.approx([0.625, 1.5, 0.5])
    cuts = all_cuts(np.repeat([0.0, 1], 5), np.array([0, 0, 0, 0, 0, 0, 0, 0, 1, 1]), 2)
    assert cuts.best("gini") == pytest.approx((0.5, 0.32 - 0.48 / 2))
    assert cuts.best("misclassification") == (None, 0)
