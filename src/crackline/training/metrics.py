"""The paper's scores for a yes-or-no verdict, and the ROC curve. No torch here."""

from dataclasses import astuple, dataclass

import numpy as np

from crackline.values.arrays import Array, Mask

TITLES = {
    "global_accuracy": "Global accuracy",
    "class_average_accuracy": "Class-average accuracy",
    "mean_iou": "Mean IoU",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "true_positive_rate": "True positive rate",
    "false_positive_rate": "False positive rate",
    "roc_auc": "ROC-AUC",
}


@dataclass(frozen=True)
class Confusion:
    """Counts that add up over a set."""

    true_positives: int = 0
    false_positives: int = 0
    false_negatives: int = 0
    true_negatives: int = 0

    @classmethod
    def of(cls, true: Mask, called: Mask) -> "Confusion":
        hit, trues, calls = (int(np.count_nonzero(each)) for each in (true & called, true, called))
        return cls(hit, calls - hit, trues - hit, true.size - trues - calls + hit)

    def __add__(self, other: "Confusion") -> "Confusion":
        return Confusion(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    def scores(self) -> dict[str, float | None]:
        """Equations 6 to 14 of the paper, from 0 to 1. A score with nothing to count is None."""
        hit, false, missed, clear = astuple(self)
        recall, wrong = _share(hit, missed), false + missed
        return {
            "global_accuracy": _share(hit + clear, wrong),
            "class_average_accuracy": _mean(recall, _share(clear, false)),
            "mean_iou": _mean(_share(hit, wrong), _share(clear, wrong)),
            "precision": _share(hit, false),
            "recall": recall,
            "f1": _share(2 * hit, wrong),
            "true_positive_rate": recall,
            "false_positive_rate": _share(false, clear),
        }


@dataclass(frozen=True, eq=False)
class Verdicts:
    """Each case's true label, and the model's score for it."""

    true: Mask
    score: Array

    @property
    def has_both_classes(self) -> bool:
        return bool(self.true.any() and not self.true.all())

    def called(self, threshold: float) -> Mask:
        """A score of 0 means that nothing was found, which no threshold turns into a crack."""
        return (self.score >= threshold) & (self.score > 0)

    def confusion(self, threshold: float) -> Confusion:
        return Confusion.of(self.true, self.called(threshold))

    def scores(self, threshold: float) -> dict[str, float | None]:
        area = float(np.trapezoid(*self.roc()[::-1])) if self.has_both_classes else None
        return {**self.confusion(threshold).scores(), "roc_auc": area}

    def roc(self) -> tuple[Array, Array]:
        """False and true positive rates, as the threshold falls through every score."""
        _, rank = np.unique(-self.score, return_inverse=True)
        false, hit = (
            np.r_[0, np.bincount(rank, side).cumsum()] for side in (~self.true, self.true)
        )
        return false / false[-1], hit / hit[-1]

    def threshold_for(self, recall: float) -> float | None:
        """The highest threshold that gives this recall, or None if none does."""
        falling = np.sort(self.score[self.true])[::-1]
        enough = np.arange(1, len(falling) + 1) / max(len(falling), 1) >= recall
        reached = falling[enough & (falling > 0)]
        return float(reached[0]) if len(reached) else None


def _share(part: int, rest: int) -> float | None:
    return part / (part + rest) if part + rest else None


def _mean(*values: float | None) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) / len(known) if known else None
