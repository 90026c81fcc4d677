LAB = "/svm/multiclass"


def test_only_the_joint_problem_leaves_nothing_undecided(readouts):
    ovo, ovr, joint = (readouts(LAB, scheme=scheme).undecided_share for scheme in ("ovo", "ovr", "joint"))
    assert joint == 0 < ovo < ovr


def test_a_tie_goes_to_the_earliest_class(view):
    shown = view(LAB, n=40, noise=0.4, x=1.64, y=0.36)
    votes = [int(row[1]) for row in shown.side["votes"].rows]
    assert sum(votes) == 10 and votes.count(max(votes)) > 1
    assert f"Class {votes.index(max(votes))} wins only by coming first" in shown.sentence


def test_no_line_cuts_out_the_middle_class(view):
    _, seen, _, wrong = view(LAB, tab="machines", data="iris", scheme="ovr").side["machines"].rows[1]
    assert wrong > seen / 4
    assert all(wrong < seen / 10 for _, seen, _, wrong in view(LAB, tab="machines", data="iris").side["machines"].rows)


def test_each_point_takes_part_in_k_minus_one_duels(view, readouts):
    n = len(view(LAB).data.train)
    assert [readouts(LAB, tab="machines", scheme=scheme).rows_seen for scheme in ("ovo", "ovr")] == [4 * n, 5 * n]


def test_pitfall_one_vs_one_is_dear_at_prediction(view, readouts):
    assert [readouts(LAB, tab="cost", scheme=scheme).n_functions for scheme in ("ovo", "ovr")] == [325, 26]
    ovo, _, ovr, *_ = view(LAB, tab="cost").side["predict"].layers
    assert ovo.y[-1] > 2 * ovr.y[-1] > 0
