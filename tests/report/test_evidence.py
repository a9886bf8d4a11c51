from pathlib import Path

import numpy as np

from vocrec.datasets.examples import Annotation, Example, Split
from vocrec.evaluation.detection import Detections
from vocrec.report.evidence import Boxed
from vocrec.stages.evaluate import judge_scores


def split_of(*examples):
    return Split("test", ("cat", "dog"), examples)


def labelled(**labels):
    return Example("", Path(), labels)


def told(evidence, name):
    cases = evidence.cases(name, evidence.ranked(name), most=9)
    return [[(each.image, each.remark) for each in gallery] for gallery in cases]


def test_a_ranking_is_cut_where_precision_equals_recall():
    labels = [{"cat": 1}, {"dog": 1}, {"cat": 0}, {}, {"cat": 1, "dog": 1}, {"cat": 1}]
    split, scores = split_of(*(labelled(**each) for each in labels)), -np.arange(6.0)
    evidence = judge_scores({"cat": scores}, split, "area", exclusive=False).evidence
    assert told(evidence, "cat") == [
        [(0, "rank 1")],
        [(1, "shows dog"), (3, "shows no class")],
        [(5, "rank 5"), (4, "rank 4")],
    ]
    counts = evidence.confusion(["cat", "dog"]).counts
    assert counts.tolist() == [[1, 0, 2], [1, 0, 0], [1, 0, 0]]


def test_images_of_one_class_each_go_by_their_best_score():
    split = split_of(labelled(cat=1), labelled(cat=1), labelled(dog=1))
    scores = {"cat": np.array([1.0, 5, 0]), "dog": np.array([0.0, 6, -1])}
    evidence = judge_scores(scores, split, "area", exclusive=True).evidence
    assert told(evidence, "cat") == [[(0, "rank 2")], [(2, "shows dog")], [(1, "taken for dog")]]


def test_false_boxes_get_their_causes_and_misses_their_ranks():
    def at(left, width=10):
        return left, 0, left + width, 10

    cats = [Annotation("cat", at(20 * k, 10 + k)) for k in range(5)]
    others = [Annotation("dog", at(120)), Annotation("cat", at(140), difficult=True)]
    split = split_of(labelled().with_boxes([*cats, *others], (200, 10)))
    boxes = np.array([at(0), at(140), at(1), at(120), at(26), at(180), at(40)], float)
    found = Detections(np.zeros(7, int), -np.arange(7.0), boxes)
    evidence = Boxed(split, {"cat": found}, split.objects())
    assert [[remark for _, remark in gallery] for gallery in told(evidence, "cat")] == [
        ["rank 1"],
        ["found twice", "is dog", "misplaced, overlap 0.31", "no such object"],
        ["not found"] * 3 + ["found at rank 6"],
    ]
    misses = evidence.cases("cat", evidence.ranked("cat"), most=2).misses
    assert [each.box[0] for each in misses] == [80, 60]  # the largest first
    assert evidence.confusion(["cat", "dog"]).counts.tolist() == [[1, 0, 4], [1, 0, 0], [3, 0, 0]]
