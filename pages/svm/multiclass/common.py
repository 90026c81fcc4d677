"""What the tabs of the multiclass lab share."""

from components.scripts import script
from models.dataset import Dataset
from models.multiclass import fit_scheme
from services.stages import job

NAMES = {"ovo": "One-vs-one", "ovr": "One-vs-rest", "joint": "Crammer–Singer"}

# A row has a constraint for each class.
fit = job(fit_scheme, "Solving", when=lambda train, name, C: len(train) * (train.y.max() + 1) > 1600)

_ESTIMATORS = {
    "ovo": 'SVC(kernel="linear", C={C}, tol=1e-6)',
    "ovr": 'OneVsRestClassifier(SVC(kernel="linear", C={C}, tol=1e-6))',
    "joint": 'LinearSVC(multi_class="crammer_singer", C={C}, tol=1e-6, max_iter=100_000, random_state=0)',
}


def schemes_script(data: Dataset, C: float, readouts: dict[str, str]) -> str:
    """`readouts` gives the scheme whose test accuracy each name stands for."""
    imports = """
        from sklearn.multiclass import OneVsRestClassifier
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler
        from sklearn.svm import SVC, LinearSVC
    """
    entries = "".join(f'    "{readout}": {_ESTIMATORS[name].format(C=C)},\n' for readout, name in readouts.items())
    body = (
        f"# SVC by itself is one-vs-one.\nschemes = {{\n{entries}}}\n"
        "for name, scheme in schemes.items():\n"
        "    model = make_pipeline(StandardScaler(), scheme).fit(X_train, y_train)\n"
        '    print(f"{name}:", model.score(X_test, y_test) if len(y_test) else None)'
    )
    return script("Linear SVMs for many classes", imports, body, data)
