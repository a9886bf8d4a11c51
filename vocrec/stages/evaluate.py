"""evaluate: the verdict on scores for a split, whether they are ours or in anyone's files."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from vocrec.arrays import FloatArray
from vocrec.datasets.examples import Split
from vocrec.evaluation import devkit
from vocrec.evaluation.accuracy import Confusion, confusion_counts, true_ranks
from vocrec.evaluation.result import ap_metrics, share_metric
from vocrec.report.evidence import Scored
from vocrec.report.summary import Summary

ACCURACIES = {"mean_class_accuracy": 1, "top5_accuracy": 5}


def judge_scores(
    scores: Mapping[str, FloatArray], split: Split, rule: str, *, exclusive: bool
) -> Summary:
    """`scores` has a column for some classes. With `exclusive`, an image gets just one of them."""
    classes = tuple(dict.fromkeys([*split.classes, *scores]))
    labels = split.labels(classes)
    evidence = Scored(split, scores, dict(zip(classes, labels.T, strict=True)))
    precision = ap_metrics(classes, evidence.ranked, rule)
    if not (exclusive and split.is_single_label):
        return Summary(metrics=precision, evidence=evidence)

    unscored = np.full(len(split), -np.inf, np.float32)
    matrix = np.column_stack([scores.get(name, unscored) for name in classes])
    truth = labels.argmax(axis=1)
    ranks, is_scored = true_ranks(matrix, truth), np.array([name in scores for name in classes])
    metrics = [
        share_metric(name, classes, truth, ranks < top, is_scored[truth])
        for name, top in ACCURACIES.items()
    ]
    evidence = replace(evidence, guesses=[classes[k] for k in matrix.argmax(axis=1)])
    confusion = Confusion(classes, confusion_counts(matrix, truth))
    return Summary(metrics=[*metrics, precision[0]], confusion=confusion, evidence=evidence)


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
