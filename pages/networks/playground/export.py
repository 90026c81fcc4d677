"""The playground's exported script: the network as it stands, and its scores worked out again in NumPy."""

from components.network_script import formulas, network_source
from components.scripts import literal, script
from models.network.features import FEATURES
from models.network.snapshot import Snapshot

# For each kind of output: the score, and each point's loss
_MEASURES = {
    "linear": (
        "1 - np.mean((z[:, 0] * y_train.std() + y_train.mean() - y) ** 2) / y.var()",
        "(z[:, 0] - (y - y_train.mean()) / y_train.std()) ** 2 / 2",
    ),
    "sigmoid": ("np.mean((z[:, 0] > 0) == y)", "np.logaddexp(0, z[:, 0]) - y * z[:, 0]"),
    "softmax": ("np.mean(z.argmax(axis=1) == y)", "np.logaddexp.reduce(z, axis=1) - z[np.arange(len(y)), y]"),
}


def source(shot: Snapshot) -> str:
    plan, data, scaler = shot.history.plan, shot.data, shot.history.encoding.scaler
    score, loss = _MEASURES[shot.network.architecture.output]
    name = "accuracy" if data.classes else "r2"
    printed = [
        f'print("{part}_{measure}:", {measure}(outputs(X_{part}), y_{part}))'
        for part, measure in (("train", name), ("test", name), ("train", "loss"), ("validation", "loss"))
        if len(getattr(data, part))
    ]
    body = f"""
def outputs(X):
    x1, x2 = ((X - {literal(scaler.offset)}) / {literal(scaler.scale)}).T  # standardized by the training rows
    return network(np.column_stack([{", ".join(FEATURES[name].source for name in plan.features)}]))

def {name}(z, y):
    return {score}

def loss(z, y):
    return np.mean({loss})

{network_source(shot.network)}

print("n_parameters:", sum(np.size(W) + len(b) for W, b in layers){f" + {sum(plan.hidden)}" * plan.batch_norm})
print("flops:", sum(2 * np.size(W) for W, b in layers))
"""
    imports = formulas(plan.activation).imports
    return script(f"The network at epoch {shot.epoch}", imports, body + "\n".join(printed), data)
