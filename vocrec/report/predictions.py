"""A model's predictions, as text, JSON and CSV."""

from collections.abc import Sequence
from typing import Any

from vocrec.model.prediction import Prediction
from vocrec.report import FORMAT
from vocrec.report.tables import csv_table, text_table


def predictions_text(predictions: Sequence[Prediction]) -> str:
    def found(each: Prediction) -> str:
        labels = [
            "{} ({:.2f}) at {:.0f} {:.0f} {:.0f} {:.0f}".format(b.label, b.probability, *b.box)
            for b in each.boxes or ()
        ]
        labels += [f"{name} ({each.probabilities[name]:.2f})" for name in _unboxed(each)]
        return ", ".join(labels) or f"none; the likeliest is {each.label} ({_best(each):.2f})"

    return text_table([[each.image, found(each)] for each in predictions if not each.error])


def predictions_json(classes: Sequence[str], predictions: Sequence[Prediction]) -> dict[str, Any]:
    def entry(each: Prediction) -> dict[str, Any]:
        best = {"image": each.image, "label": each.label, "probability": _best(each)}
        return {**best, **vars(each), "boxes": each.boxes and list(map(vars, each.boxes))}

    return {"format": FORMAT, "classes": classes, "predictions": list(map(entry, predictions))}


def boxes_csv(predictions: Sequence[Prediction]) -> str:
    """A row for each box and each label that has none, and an empty one for an image without."""
    rows = [["image", "label", "probability", "left", "top", "right", "bottom", "error"]]
    for each in predictions:
        found = [(box.label, box.probability, box.box) for box in each.boxes or ()]
        found += [(name, each.probabilities[name], ()) for name in _unboxed(each)]
        rows += [
            [each.image, name, f"{probability:.6g}", *map(str, box or [""] * 4), ""]
            for name, probability, box in found
        ] or [[each.image, *[""] * 6, each.error or ""]]
    return csv_table(rows)


def predictions_csv(classes: Sequence[str], predictions: Sequence[Prediction]) -> str:
    rows = [["image", "label", "probability", "labels", "error", *(f"p({c})" for c in classes)]]
    for each in predictions:
        best, *all_classes = (
            "" if value is None else f"{value:.6g}"
            for value in (_best(each), *map(each.probabilities.get, classes))
        )
        labels = ";".join(each.labels)
        rows.append([each.image, each.label or "", best, labels, each.error or "", *all_classes])
    return csv_table(rows)


def _unboxed(prediction: Prediction) -> list[str]:
    boxed = {box.label for box in prediction.boxes or ()}
    return [name for name in prediction.labels if name not in boxed]


def _best(prediction: Prediction) -> float | None:
    return max(prediction.probabilities.values(), default=None)
