"""An SVM on any number of features, scored without a picture."""

from dataclasses import dataclass

from models.arrays import Ints
from models.dataset import Dataset
from models.metrics import accuracy
from models.svm import Svm, SvmSpec, fit_svm


@dataclass(frozen=True)
class SvmScores:
    svm: Svm
    predicted: Ints  # (test rows,)
    train_accuracy: float
    test_accuracy: float


def score_svm(data: Dataset, spec: SvmSpec) -> SvmScores:
    svm = fit_svm(data.train, spec)
    predicted = svm.predict(data.test.X)
    fitted = svm.machines.vote(svm.train_decisions)
    return SvmScores(svm, predicted, accuracy(data.train.y, fitted), accuracy(data.test.y, predicted))
