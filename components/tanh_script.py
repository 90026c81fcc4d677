"""models/tanh_network.py in scikit-learn's words, for the scripts that labs export."""


def tanh_source(kind: str, hidden: object, seed: object, iterations: int, decay: float | None = None) -> str:
    """`kind` is Classifier or Regressor. `hidden` and `seed` are values, or the names of variables."""
    alpha = "" if decay is None else f"alpha={decay}, "
    return (
        f'MLP{kind}(hidden_layer_sizes={hidden}, activation="tanh", solver="lbfgs", {alpha}'
        f"max_iter={iterations}, tol=1e-5, random_state={seed})"
    )
