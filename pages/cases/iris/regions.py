"""Linear against RBF regions on two features, and scores on all four."""

from dataclasses import replace

from components.figures import Figure
from components.scores import interval_text
from components.scripts import script
from components.surface import boundary, data_points, mistakes, plane_figure
from components.svm_picture import fit_and_report, solver_notices, stamp, svm_shading
from components.tables import Table
from data.plane import Plane, table_plane
from models.dataset import Dataset
from models.kernels import Kernel
from models.svm import SvmSpec
from models.svm_report import SvmReport
from pages.cases.iris import common
from pages.cases.iris.common import COLUMNS, TITLES
from services.lab import Challenge, Preset, Question, Tab
from services.settings import Choice, Number, Values
from services.stages import stage
from services.tables.catalogue import open_table
from services.view import Readout, View, show

KERNELS = {"linear": "Linear", "rbf": "RBF"}

_plane = stage(table_plane)


def view(s: Values) -> View:
    # Both come from one selection of rows, so two features and four are scored on the same test flowers.
    plane, data = _plane(open_table("iris"), "species", (s.x1, s.x2), (), s.seed), common.flowers(COLUMNS, s.seed)
    plane = replace(plane, data=replace(plane.data, titles=(TITLES[s.x1], TITLES[s.x2])))
    specs = {"linear": SvmSpec(Kernel("linear"), s.C), "rbf": SvmSpec(Kernel("rbf", s.gamma), s.C)}
    two = {kernel: fit_and_report(plane, spec) for kernel, spec in specs.items()}
    four = {kernel: common.score(data, spec) for kernel, spec in specs.items()}
    n = len(data.test)
    rows = []
    for kernel, name in KERNELS.items():
        for count, fit in ((2, two[kernel]), (4, four[kernel])):
            right = round(fit.test_accuracy * n)
            interval = interval_text(right, n)
            rows.append([f"{name}, {count} features", show(fit.train_accuracy, ".1%"), f"{right} of {n}", interval])
    linear_right, rbf_right, all_right = (
        round(fit.test_accuracy * n) for fit in (two["linear"], two["rbf"], four["linear"])
    )
    return View(
        _regions("RBF kernel on two features", plane, two["rbf"]),
        sentence=f"On two features, linear gets {linear_right} of {n} test flowers right and RBF {rbf_right}. "
        f"On all four, linear gets {all_right}.",
        readouts=[
            *(Readout(f"{k}_accuracy", f"{name}, two", two[k].test_accuracy, ".1%") for k, name in KERNELS.items()),
            *(
                Readout(f"{k}_all_accuracy", f"{name}, four", four[k].test_accuracy, ".1%")
                for k, name in KERNELS.items()
            ),
        ],
        side={
            "linear": replace(_regions("Linear kernel", plane, two["linear"]), layout={"showlegend": False}),
            "scores": Table("Scores", ["", "Train", "Test", "95% interval"], rows),
        },
        equation=r"K_\text{linear}(x,z)=x\cdot z \qquad K_\text{RBF}(x,z)=e^{-«gamma»\,\|x-z\|^2} \qquad C=«C»",
        slots={"source": data.source, "n_train": len(data.train), "n_test": n, "one_flower": show(1 / n, ".1%")},
        notices=[*plane.data.notices, *solver_notices(two["linear"]), *solver_notices(two["rbf"])],
        data=data,
        script=lambda: _script(data, s),
    )


def _regions(title: str, plane: Plane, report: SvmReport) -> Figure:
    layers = [
        svm_shading(plane.grid, report),
        boundary(plane.grid, report.surface, name=""),
        *data_points(plane.data),
        mistakes(plane.data, report.predicted),
    ]
    return plane_figure(title, plane, layers, stamp=stamp(report))


def _script(data: Dataset, s: Values) -> str:
    imports = """
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler
        from sklearn.svm import SVC
    """
    body = f"""\
        two = [{COLUMNS.index(s.x1)}, {COLUMNS.index(s.x2)}]  # positions in FEATURES
        for kernel in ("linear", "rbf"):
            model = make_pipeline(StandardScaler(), SVC(kernel=kernel, C={s.C}, gamma={s.gamma}))
            print(f"{{kernel}}_accuracy:", model.fit(X_train[:, two], y_train).score(X_test[:, two], y_test))
            print(f"{{kernel}}_all_accuracy:", model.fit(X_train, y_train).score(X_test, y_test))
    """
    return script("Linear and RBF SVMs on the irises", imports, body, data)


def _column(name: str, label: str, default: str) -> Choice:
    return Choice(name, label, default, TITLES, help="The measurement on this axis.", style="select", tabs=_HERE)


_HERE = ("regions",)
SETTINGS = [
    _column("x1", "Across", COLUMNS[0]),
    _column("x2", "Up", COLUMNS[1]),
    Number("C", "Penalty C", 1, 2**-4, 2**8, log=True, help="The price of a margin violation.", tabs=_HERE),
    Number("gamma", "RBF γ", 0.5, 2**-8, 32, log=True, help="Higher values bend the boundary more.", tabs=_HERE),
]

_PETALS = {"x1": COLUMNS[2], "x2": COLUMNS[3]}
TAB = Tab(
    "regions",
    "Linear or RBF",
    view,
    wide_side=True,
    presets=[
        Preset("The petals", _PETALS, "Two well-chosen features do about as well as all four, with either kernel."),
        Preset("Memorize", {"C": 256, "gamma": 32}, "Islands round single flowers: better in training, worse on test."),
    ],
    challenges=[
        Challenge(
            "Reach 90% on the test flowers with straight boundaries and two features.",
            free=("x1", "x2", "C"),
            solved=lambda r: r.linear_accuracy >= 0.9,
            solution=_PETALS,
            hint="No value of C separates flowers whose measurements are the same.",
            explanation="Versicolor and virginica overlap in their sepals, and hardly at all in their petals.",
        )
    ],
    questions=[
        Question(
            "On the sepals, C and γ go to their highest values. What does the RBF model's test accuracy do?",
            ("It rises", "It falls", "It stays the same"),
            answer=1,
            after={"C": 256, "gamma": 32},
            holds=lambda before, after: after.rbf_accuracy < before.rbf_accuracy,
            explanation="The two species really overlap here, so the finer boundary only traces chance.",
        )
    ],
)
