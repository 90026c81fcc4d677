"""The plain scikit-learn script that makes the fits and scores of a nested comparison."""

from textwrap import dedent

from components.preparation_script import preparation_source
from components.scripts import literal, script
from components.tanh_script import tanh_definition, tanh_imports
from models.comparison import INNER_FOLDS, moments
from models.contenders import CONTENDERS, HIDDEN_UNITS, NETWORK_ITERATIONS, RATE, SVM_ITERATIONS, SVR_TOLERANCE, TREES
from models.dataset import Dataset


def comparison_script(data: Dataset, folds: int, repeats: int, seed: int, paired_test: str) -> str:
    corrected = paired_test == "corrected"
    kind, svm = ("Classifier", "SVC") if data.classes else ("Regressor", "SVR")
    (scaled_imports, scaled), (raw_imports, raw) = (preparation_source(data, how) for how in ("standard", "none"))
    splitter = "StratifiedKFold" if data.classes else "KFold"
    imports = {
        *scaled_imports.splitlines(),
        *raw_imports.splitlines(),
        "from scipy import stats",
        f"from sklearn.ensemble import GradientBoosting{kind}, RandomForest{kind}",
        "from sklearn.model_selection import GridSearchCV" + ("" if data.ordered else f", {splitter}"),
        *tanh_imports(kind),
        "from itertools import combinations",
        "from sklearn.pipeline import Pipeline",
        f"from sklearn.svm import {svm}",
        *(() if data.classes else ("from sklearn.compose import TransformedTargetRegressor",)),
    }
    grids = {key: contender.grid for key, contender in CONTENDERS.items()}
    leaves = literal(grids["forest"]["leaf"])
    gammas = [width / len(data.features) for width in grids["svm"]["γ·d"]]
    smooth = "{}" if data.classes else "TransformedTargetRegressor({}, transformer=StandardScaler())"
    inside = "model__" if data.classes else "model__regressor__"
    tolerance = "" if data.classes else f"tol={SVR_TOLERANCE}, "
    network = f"network([{HIDDEN_UNITS}], seed={seed})"
    methods = f"""\
        scaled = {scaled}
        unscaled = {raw}
        methods = {{  # the preparation, the model and its candidates; a tie goes to the earliest
            "svm": (
                scaled,
                {smooth.format(f"{svm}({tolerance}max_iter={SVM_ITERATIONS})")},
                [{{"{inside}gamma": [g], "{inside}C": {literal(grids["svm"]["C"])}}} for g in {literal(gammas)}],
            ),
            "network": (
                scaled,
                {smooth.format(network)},
                {{"{inside}alpha": {literal(grids["network"]["decay"])}}},
            ),
            "forest": (
                unscaled,
                RandomForest{kind}({TREES}, random_state={seed}),
                {{"model__max_features": ["sqrt", None], "model__min_samples_leaf": {leaves}}},
            ),
            "boosting": (
                unscaled,
                GradientBoosting{kind}(learning_rate={RATE}, random_state={seed}),
                {{"model__max_depth": {literal(grids["boosting"]["depth"])}, \
"model__n_estimators": {literal(grids["boosting"]["rounds"])}}},
            ),
        }}
    """
    scoring, sign, name = ("accuracy", "", "accuracy") if data.classes else ("neg_root_mean_squared_error", "-", "rmse")
    ties = ".round(12)" if data.classes else ""
    deals = "[0]" if data.ordered else literal([1000 * seed + repeat for repeat in range(repeats)])
    run = f"""\
        def tuned_score(method, X_fit, y_fit, X_new, y_new):
            # The search and the preparation see the fitted rows alone.
            preparation, model, grid = methods[method]
            pipeline = Pipeline([("prepare", preparation), ("model", model)])
            search = GridSearchCV(pipeline, grid, scoring="{scoring}", cv=folds(y_fit, {INNER_FOLDS}, {seed}))
            return {sign}search.fit(X_fit, y_fit).score(X_new, y_new)

        outer = [fold for seed in {deals} for fold in folds(y_train, {folds}, seed)]
        scores = {{}}
        for method in methods:
            scores[method] = np.array(
                [tuned_score(method, X_train[fit], y_train[fit], X_train[new], y_train[new]) for fit, new in outer]
            )
            print(f"{{method}}_cv_{name}:", scores[method].mean())

        # The folds choose the winner. The test rows only report.
        winner = {"max" if data.classes else "min"}(methods, key=lambda method: scores[method].mean(){ties})
        held_out = {{method: tuned_score(method, X_train, y_train, X_test, y_test) for method in methods}}
        print("winner_test_{name}:", held_out[winner])
    """
    overlap = "sum(len(new) for _, new in outer) / sum(len(fit) for fit, _ in outer)  # Nadeau and Bengio"
    adjusted = "min(1, len(p) * min(p)))  # Holm's first step" if corrected else "min(p))"
    variance = "gaps.var(ddof=1)"
    if corrected and data.classes:
        least = "abs(gaps.mean()) * (1 - abs(gaps.mean())) / np.mean([len(new) for _, new in outer])"
        variance = f"max({variance}, {least})"
    test = f"""\
        overlap = {overlap if corrected else "0  # as if the folds were independent, which they are not"}
        p = []
        for first, second in combinations(methods, 2):
            gaps = scores[first] - scores[second]
            variance = {variance}
            error = np.sqrt((1 / len(outer) + overlap) * variance)
            p.append(2 * stats.t.sf(abs(gaps.mean()) / error, len(outer) - 1) if error else float(gaps.mean() == 0))
        print("smallest_p:", {adjusted}
    """
    body = tanh_definition(kind, NETWORK_ITERATIONS) + "\n".join(
        dedent(part) for part in (_folds_source(data, splitter), methods, run, test * (paired_test != "none"))
    )
    return script("Four methods compared by nested cross-validation", "\n".join(sorted(imports)), body, data)


def _folds_source(data: Dataset, splitter: str) -> str:
    if not data.ordered:
        return f"""\
            def folds(y, k, seed):
                return list({splitter}(k, shuffle=True, random_state=seed).split(y, y))
        """
    times = moments(data)
    listed = "np.arange(len(y_train))" if times[-1] == len(times) - 1 else f"np.array({literal(times)})"
    return f"""\
        times = {listed}

        def folds(y, k, seed):
            # Each block is scored on all that came before it. Rows of one moment stay together.
            edges = [np.searchsorted(times, times[len(y) * block // (k + 1)]) for block in range(1, k + 1)] + [len(y)]
            return [(np.arange(start), np.arange(start, end)) for start, end in zip(edges, edges[1:])]
    """
