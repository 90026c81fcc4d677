"""models/scaling.py in scikit-learn's words, for the scripts that labs export."""

from models.dataset import Dataset

_SCALERS = {"standard": "StandardScaler", "minmax": "MinMaxScaler", "none": "FunctionTransformer"}


def preparation_source(data: Dataset, kind: str = "standard") -> tuple[str, str]:
    """Import lines, and a one-line expression for an unfitted transformer that equals `fit_scaler(…, kind, …)`."""
    scaler = _SCALERS[kind]
    if data.clean:
        return f"from sklearn.preprocessing import {scaler}", f"{scaler}()"
    imports = ["from sklearn.impute import SimpleImputer", "from sklearn.pipeline import make_pipeline"]
    numbers = f"make_pipeline(SimpleImputer(keep_empty_features=True), {scaler}())"
    if not data.categorical:
        return "\n".join([*imports, f"from sklearn.preprocessing import {scaler}"]), numbers
    imports.insert(0, "from sklearn.compose import make_column_transformer")
    imports.append(f"from sklearn.preprocessing import {scaler}, OneHotEncoder")
    numeric = [feature for feature in range(len(data.features)) if feature not in data.categorical]
    categories = 'OneHotEncoder(handle_unknown="ignore", sparse_output=False)'
    expression = f"make_column_transformer(({numbers}, {numeric}), ({categories}, {list(data.categorical)}))"
    return "\n".join(imports), expression
