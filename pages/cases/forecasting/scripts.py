"""The scikit-learn script of each tab."""

from textwrap import dedent

from components.preparation_script import preparation_source
from components.scripts import literal, script
from components.tanh_script import tanh_definition, tanh_imports
from models.dataset import TEST
from models.forecasting import CLASSIFIERS, ITERATIONS, NETWORKS, Series, folds_of
from services.settings import Values


def _imports(series: Series, *more: str) -> str:
    lines = {
        "from sklearn.pipeline import make_pipeline",
        *more,
        *preparation_source(series.data, "minmax")[0].splitlines(),
    }
    return "\n".join(sorted(lines))


def _regressor(series: Series, model: str, decay: float, seed: object) -> str:
    """An unfitted model with its scaling, for any model but the last value."""
    if model == "mean":
        return "DummyRegressor()"
    preparation = preparation_source(series.data, "minmax")[1]
    if model == "linear":
        return f"make_pipeline({preparation}, LinearRegression())"
    network = f"network({NETWORKS[model]}, {seed}, decay={decay})"
    return f"make_pipeline({preparation}, TransformedTargetRegressor({network}, transformer=MinMaxScaler()))"


def _regression_imports(series: Series, *models: str) -> str:
    needed = ["from sklearn.metrics import r2_score, root_mean_squared_error"]
    needed += ["from sklearn.dummy import DummyRegressor"] * ("mean" in models)
    needed += ["from sklearn.linear_model import LinearRegression"] * ("linear" in models)
    if set(models) & set(NETWORKS):
        needed += ["from sklearn.compose import TransformedTargetRegressor", *tanh_imports("Regressor")]
    return _imports(series, *needed)


def _last_values(series: Series, rows: object) -> str:
    return f"np.array({literal(series.last[rows])})"  # type: ignore[call-overload]


def models_script(series: Series, s: Values) -> str:
    if s.model == "last":
        predicted = f"np.nan_to_num({_last_values(series, series.data.split == TEST)}, nan=y_train.mean())"
    else:
        predicted = f"{_regressor(series, s.model, s.decay, s.seed)}.fit(X_train, y_train).predict(X_test)"
    body = dedent(f"""\
        unit = np.ptp(y_train)  # errors are shares of the training range
        linear = {_regressor(series, "linear", s.decay, s.seed)}.fit(X_train, y_train)
        print("linear_rmse:", root_mean_squared_error(y_test, linear.predict(X_test)) / unit)
        print("linear_r2:", r2_score(y_test, linear.predict(X_test)))

    """)
    body += tanh_definition("Regressor", ITERATIONS) * (s.model in NETWORKS) + dedent(f"""\
        predicted = {predicted}
        print("rmse:", root_mean_squared_error(y_test, predicted) / unit)
        print("r2:", r2_score(y_test, predicted))
    """)
    return script("Predicting a time series", _regression_imports(series, "linear", s.model), body, series.data)


def splits_script(series: Series, s: Values, seeds: int) -> str:
    origins = [(len(fitted), int(scored[-1]) + 1) for fitted, scored in folds_of(series, "rolling", s.horizon, 0)]
    if s.model == "last":
        predict = f"np.nan_to_num({_last_values(series, slice(None))}, nan=y[fit].mean())[new]"
    else:
        predict = f"{_regressor(series, s.model, s.decay, 'seed')}.fit(X[fit], y[fit]).predict(X[new])"
    body = dedent(f"""\
        X, y = np.vstack([X_train, X_test]), np.append(y_train, y_test)  # in time order
        rows = np.arange(len(y))
        centred = y_train - y_train.mean()
        print("autocorrelation:", centred[:-1] @ centred[1:] / (centred @ centred))

        def folds(split, seed):
            if split == "random":  # wrong for a series
                new = np.sort(np.random.default_rng([seed, 1]).permutation(rows)[: round(len(y) / 4)])
                return [(np.delete(rows, new), new)]
            windows = {literal(origins)} if split == "rolling" else [[len(y_train), len(y)]]
            return [(rows[:start], rows[start:end]) for start, end in windows]

        def predict(fit, new, seed):
            return {predict}

    """)
    body += tanh_definition("Regressor", ITERATIONS) * (s.model in NETWORKS) + dedent(f"""\
        for split in ("random", "chronological", "rolling"):
            scores = []
            for seed in range({s.seed}, {s.seed + seeds}):
                observed = np.concatenate([y[new] for _, new in folds(split, seed)])
                predicted = np.concatenate([predict(fit, new, seed) for fit, new in folds(split, seed)])
                scores.append((r2_score(observed, predicted), root_mean_squared_error(observed, predicted)))
            r2, rmse = np.median(scores, axis=0)
            print(f"{{split}}_r2:", r2)
            print(f"{{split}}_rmse:", rmse / np.ptp(y_train))
    """)
    return script("Three ways to score a time series", _regression_imports(series, s.model), body, series.data)


def classes_script(series: Series, s: Values) -> str:
    imports = _imports(series, *tanh_imports("Classifier"))
    body = dedent("""\
        cuts = np.quantile(y_train, [0.25, 0.75])  # from the training rows alone
        known, new = np.searchsorted(cuts, y_train), np.searchsorted(cuts, y_test)
        print("commonest_accuracy:", np.mean(new == np.bincount(known).argmax()))
        print("no_information_rate:", np.bincount(new).max() / len(new))

    """)
    body += tanh_definition("Classifier", ITERATIONS) + dedent(f"""\
        for name, hidden in (("shallow", {CLASSIFIERS["4"]}), ("deep", {CLASSIFIERS["4-5"]})):
            model = make_pipeline({preparation_source(series.data, "minmax")[1]}, network(hidden, {s.seed}, {s.decay}))
            print(f"{{name}}_accuracy:", model.fit(X_train, known).score(X_test, new))
    """)
    return script("A time series as three classes", imports, body, series.data)
