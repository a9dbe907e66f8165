import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crackline.training.metrics import Verdicts

metrics = pytest.importorskip("sklearn.metrics")

# Scores are few and repeat, so that ties are common.
cases = st.lists(st.tuples(st.booleans(), st.integers(0, 10)), min_size=2, max_size=60).filter(
    lambda rows: len({true for true, _ in rows}) == 2
)


def verdicts_of(rows):
    true, tenths = np.array(rows).T
    return Verdicts(true > 0, tenths / 10)


@given(cases)
def test_scores_are_those_of_scikit_learn(rows):
    verdicts = verdicts_of(rows)
    true, called = verdicts.true, verdicts.score >= 0.5
    recall = metrics.recall_score(true, called)
    assert verdicts.scores(0.5) == pytest.approx(
        {
            "global_accuracy": metrics.accuracy_score(true, called),
            "class_average_accuracy": metrics.balanced_accuracy_score(true, called),
            "mean_iou": metrics.jaccard_score(true, called, average="macro"),
            "precision": metrics.precision_score(true, called) if called.any() else None,
            "recall": recall,
            "f1": metrics.f1_score(true, called),
            "true_positive_rate": recall,
            "false_positive_rate": 1 - metrics.recall_score(~true, ~called),
            "roc_auc": metrics.roc_auc_score(true, verdicts.score),
        }
    )
    false, hit, _ = metrics.roc_curve(true, verdicts.score, drop_intermediate=False)
    np.testing.assert_allclose(verdicts.roc(), (false, hit))


@given(cases, st.floats(0.01, 1))
def test_the_threshold_for_a_recall_is_the_highest_that_reaches_it(rows, recall):
    verdicts = verdicts_of(rows)
    reaching = [t / 10 for t in range(1, 11) if verdicts.scores(t / 10)["recall"] >= recall]
    assert verdicts.threshold_for(recall) == max(reaching, default=None)


def test_a_score_with_nothing_to_count_is_unknown():
    scores = Verdicts(np.ones(3, bool), np.array([0.9, 0.8, 0.1])).scores(0.5)
    assert scores["false_positive_rate"] is None and scores["roc_auc"] is None
    assert scores["recall"] == pytest.approx(2 / 3)
