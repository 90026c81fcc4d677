"""The scikit-learn script that refits an SVM of the labs."""

from textwrap import dedent

from components.scripts import script
from models.dataset import Dataset
from models.kernels import Kernel
from models.svm import Svm

_SCALERS = {"standard": "StandardScaler", "minmax": "MinMaxScaler", "none": "FunctionTransformer"}

# Kernels that scikit-learn lacks, as functions of the rows x (n, 1, d) and z (1, m, d)
_FORMULAS = {
    "laplacian": ["return np.exp(-{gamma} * np.abs(x - z).sum(axis=2))"],
    "anova": ["return np.exp(-{gamma} * (x - z) ** 2).sum(axis=2) ** {degree}"],
    "bessel": ["u = np.maximum({gamma} * np.linalg.norm(x - z, axis=2), 1e-12)", "return 2 * j1(u) / u"],
    "distance": ["return -np.linalg.norm(x - z, axis=2)"],
    "spline": [
        "x, z = np.clip(x, 0, 1), np.clip(z, 0, 1)",
        "m = np.minimum(x, z)",
        "return (1 + x * z + x * z * m - (x + z) * m**2 / 2 + m**3 / 3).prod(axis=2)",
    ],
}


def kernel_source(kernel: Kernel) -> tuple[str, str]:
    """The definition that the kernel needs, if any, and its arguments for SVC."""
    if kernel.name in _FORMULAS:
        lines = ["def kernel(X, Z):", "x, z = X[:, None, :], Z[None, :, :]", *_FORMULAS[kernel.name]]
        return "\n    ".join(lines).format(**vars(kernel)) + "\n\n", "kernel=kernel"
    used = {"linear": (), "rbf": ("gamma",), "sigmoid": ("gamma", "coef0"), "poly": ("gamma", "degree", "coef0")}
    return "", ", ".join(
        [f'kernel="{kernel.name}"', *(f"{name}={getattr(kernel, name)}" for name in used[kernel.name])]
    )


def svm_script(data: Dataset, svm: Svm) -> str:
    spec = svm.spec
    definition, arguments = kernel_source(spec.kernel)
    estimator, scaler = "SVC" if spec.nu is None else "NuSVC", _SCALERS[spec.scale]
    arguments += f", C={spec.C}" if spec.nu is None else f", nu={spec.nu}"
    arguments += ', class_weight="balanced"' if spec.balanced else ""
    arguments += f", tol={svm.tol}" if svm.tol != 1e-3 else ""
    arguments += f", max_iter={svm.machines.iterations}" if svm.status == "out of iterations" else ""
    imports = ("from scipy.special import j1\n" if spec.kernel.name == "bessel" else "") + (
        f"from sklearn.pipeline import make_pipeline\nfrom sklearn.preprocessing import {scaler}\n"
        f"from sklearn.svm import {estimator}"
    )
    body = f"""\
        # In a pipeline, the scaling is learned from the training rows alone.
        svm = {estimator}({arguments})
        model = make_pipeline({scaler}(), svm).fit(X_train, y_train)

        print("train_accuracy:", model.score(X_train, y_train))
        if len(y_test):
            print("test_accuracy:", model.score(X_test, y_test))
        print("n_support:", len(svm.support_))
    """
    return script("A support vector classifier", imports, definition + dedent(body), data)
