"""What classification and detection each have to report."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

from vocrec.arrays import FloatArray
from vocrec.detection.found import Found
from vocrec.report.summary import Summary
from vocrec.stages.detect import Detected
from vocrec.stages.detection_graph import DetectionGraph
from vocrec.stages.evaluate import judge_classification_files, judge_scores, save_scores
from vocrec.stages.evaluate_detection import judge_detection_files, judge_found, save_found
from vocrec.stages.graph import Graph
from vocrec.stages.outcomes import Outcomes


class ClassificationOutcomes(Outcomes):
    graph_type = Graph
    _judge_files = staticmethod(judge_classification_files)

    def _cross_validated(self) -> Summary:
        graph, config, train = self.graph, self.graph.config, self.graph.train
        held_out = self.runner.value(graph.classifier).held_out
        if not len(held_out):
            return Summary()
        scores = self._by_class(held_out[: len(train)])
        judged = judge_scores(scores, train, config.dataset.ap, exclusive=graph.is_exclusive)
        return Summary(f"{config.svm.folds}-fold cross-validation on {train.name}", judged.metrics)

    def _save(self, folder: Path) -> Path:
        graph, matrix = self.graph, self.runner.value(self.graph.outcome)
        save_scores(folder, graph.test, self._by_class(matrix))
        if graph.test.is_labelled:
            return folder
        return graph.config.dataset.submit(folder, graph.test, graph.classes, matrix)

    def _judge(self) -> Summary:
        graph, scores = self.graph, self._by_class(self.runner.value(self.graph.outcome))
        return judge_scores(
            scores, graph.test, graph.config.dataset.ap, exclusive=graph.is_exclusive
        )

    def _fit_details(self) -> dict[str, object]:
        return {**super()._fit_details(), "c": self.runner.value(self.graph.classifier).c}

    def _by_class(self, matrix: FloatArray) -> dict[str, FloatArray]:
        return dict(zip(self.graph.classes, matrix.T, strict=True))


class DetectionOutcomes(Outcomes):
    graph: DetectionGraph
    graph_type = DetectionGraph
    _judge_files = staticmethod(judge_detection_files)

    def _cross_validated(self) -> Summary:
        """Without context, whose weights were fitted to these very boxes."""
        graph, train, training = self.graph, self.graph.train, self.graph.confidence.training
        found, detector = self.runner.value(training).held_out, training.detector
        found = found.resized(training.scenes.sizes(train.images), train.frames)
        rankings = {name: k for k, name in enumerate(detector.other_rankings, 1)}
        judged = judge_found(found, graph.classes, rankings, train, graph.config.dataset.ap)
        title = f"{detector.folds}-fold cross-validation on {train.name}, without context"
        return replace(judged, title=title)

    def _save(self, folder: Path) -> Path:
        graph = self.graph
        save_found(folder, graph.test, self._found, graph.classes)
        return folder

    def _judge(self) -> Summary:
        graph, node, value = self.graph, self.graph.outcome, self.runner.value
        assert isinstance(node, Detected)
        rankings = {"no_context": 1} if node.context else {}
        rankings |= {name: k for k, name in enumerate(node.boxes.maps.detector.other_rankings, 2)}
        guesses = value(node.context).scores if node.context else None
        rule = graph.config.dataset.ap
        return judge_found(self._found, graph.classes, rankings, graph.test, rule, guesses)

    @cached_property
    def _found(self) -> Found:
        """In the pixels of the test split's annotations."""
        test, found = self.graph.test, self.runner.value(self.graph.outcome)
        return found.resized([image.size for image in test.images], test.frames)


TASKS: dict[str, type[Outcomes]] = {
    "classification": ClassificationOutcomes,
    "detection": DetectionOutcomes,
}
