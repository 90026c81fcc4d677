"""models/tanh_network.py in scikit-learn's words, for the scripts that labs export."""

from textwrap import dedent

from models.tanh_network import DECIMALS, LEG


def tanh_imports(kind: str) -> list[str]:
    """`kind` is Classifier or Regressor."""
    return ["import warnings", f"from sklearn.neural_network import MLP{kind}"]


def tanh_definition(kind: str, iterations: int) -> str:
    """Defines `network(hidden, seed, decay)`, which gives an unfitted model."""
    return dedent(f"""\
        class Repeatable(MLP{kind}):
            # One long run of L-BFGS magnifies rounding errors, and ends elsewhere on another processor.
            # Short runs, with the weights rounded in between, do not.
            def fit(self, X, y):
                for _ in range({iterations // LEG}):
                    with warnings.catch_warnings(action="ignore"):  # a short run is not meant to converge
                        super().fit(X, y)
                    for weights in self.coefs_ + self.intercepts_:
                        weights[:] = weights.round({DECIMALS})
                    if self.n_iter_ < self.max_iter:
                        break
                return self

        def network(hidden, seed, decay=0):
            options = dict(activation="tanh", solver="lbfgs", max_iter={LEG}, tol=1e-5, warm_start=True)
            return Repeatable(hidden_layer_sizes=hidden, alpha=decay, random_state=seed, **options)

    """)
