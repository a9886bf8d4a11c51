"""evaluate: the verdict on scores for a split, whether they are ours or in anyone's files."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from vocrec.arrays import FloatArray
from vocrec.datasets.examples import Split
from vocrec.evaluation import devkit
from vocrec.evaluation.accuracy import Confusion, class_accuracy, confusion_counts, true_ranks
from vocrec.evaluation.precision import classification_ap
from vocrec.evaluation.result import Metric, ap_metrics
from vocrec.report.summary import Summary

ACCURACIES = {"mean_class_accuracy": 1, "top5_accuracy": 5}


def judge_scores(
    scores: Mapping[str, FloatArray], split: Split, rule: str, *, exclusive: bool
) -> Summary:
    """`scores` has a column for some classes. With `exclusive`, an image gets just one of them."""
    classes = tuple(dict.fromkeys([*split.classes, *scores]))
    labels = split.labels(classes)
    precision = {
        name: classification_ap(scores[name], column) if name in scores else None
        for name, column in zip(classes, labels.T, strict=True)
    }
    if not (exclusive and split.is_single_label):
        return Summary(metrics=ap_metrics(precision, rule))

    unscored = np.full(len(split), -np.inf, np.float32)
    matrix = np.column_stack([scores.get(name, unscored) for name in classes])
    truth = labels.argmax(axis=1)
    ranks, metrics = true_ranks(matrix, truth), []
    for metric, top in ACCURACIES.items():
        shares = zip(classes, class_accuracy(ranks, truth, len(classes), top), strict=True)
        metrics.append(Metric(metric, {n: share if n in scores else None for n, share in shares}))
    confusion = Confusion(classes, confusion_counts(matrix, truth))
    return Summary(metrics=[*metrics, ap_metrics(precision, rule)[0]], confusion=confusion)


def save_scores(folder: Path, split: Split, scores: Mapping[str, FloatArray]) -> None:
    for name, column in scores.items():
        devkit.write_scores(folder / devkit.result_name("cls", split.name, name), split.ids, column)


def judge_classification_files(folder: Path, split: Split, rule: str) -> Summary:
    files = devkit.find_results(folder, "cls", split.name, split.classes)
    scores = {name: devkit.read_scores(path, split.index) for name, path in files.items()}
    return judge_scores(scores, split, rule, exclusive=len(scores) > 1).noting(
        f"{name}: {unscored:,} of {len(column):,} images have no score, and rank last"
        for name, column in scores.items()
        if (unscored := np.isneginf(column).sum())
    )
