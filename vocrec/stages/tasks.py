"""What classification and detection each have to report."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

from vocrec.arrays import Array, FloatArray
from vocrec.datasets.examples import Split
from vocrec.detection.found import Found
from vocrec.report.images import save_maps, save_pictures
from vocrec.report.summary import Summary
from vocrec.stages.detect import Detected
from vocrec.stages.detection_graph import DetectionGraph
from vocrec.stages.evaluate import judge_classification_files, judge_scores, save_scores
from vocrec.stages.evaluate_detection import judge_detection_files, judge_found, save_found
from vocrec.stages.graph import Graph
from vocrec.stages.outcomes import Outcomes
from vocrec.stages.scenes import Framed
from vocrec.store.nodes import SetNode


class ClassificationOutcomes(Outcomes):
    graph_type = Graph
    _judge_files = staticmethod(judge_classification_files)

    def _cross_validated(self) -> Summary:
        return Summary() if self.graph.config.svm.c else self._judged_folds()

    def _save(self, folder: Path) -> Path:
        graph, matrix = self.graph, self._scores
        save_scores(folder, graph.test, self._by_class(matrix))
        if graph.test.is_labelled:
            return folder
        return graph.config.dataset.submit(folder, graph.test, graph.classes, matrix)

    def _judge(self) -> Summary:
        graph, scores = self.graph, self._by_class(self._scores)
        return judge_scores(
            scores, graph.test, graph.config.dataset.ap, exclusive=graph.is_exclusive
        )

    def _fit_details(self) -> dict[str, object]:
        return {**super()._fit_details(), **self.runner.value(self.graph.classifier).details()}

    @property
    def _scores(self) -> FloatArray:
        return self.runner.value(self.graph.outcome)

    def _by_class(self, matrix: FloatArray) -> dict[str, FloatArray]:
        return dict(zip(self.graph.classes, matrix.T, strict=True))


class DetectionOutcomes(Outcomes):
    graph: DetectionGraph
    graph_type = DetectionGraph
    _judge_files = staticmethod(judge_detection_files)

    def _cross_validated(self) -> Summary:
        """Without context, whose weights were fitted to these very boxes."""
        graph, train, training = self.graph, self.graph.taught, self.graph.confidence.training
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
        graph, node, value = self.graph, self._detected, self.runner.value
        rankings = {"no_context": 1} if node.context else {}
        rankings |= {name: k for k, name in enumerate(node.boxes.other_rankings, 2)}
        guesses = value(node.context).scores if node.context else None
        rule = graph.config.dataset.ap
        return judge_found(self._found, graph.classes, rankings, graph.test, rule, guesses)

    def _training_files(self) -> dict[str, str]:
        graph, train, training = self.graph, self.graph.taught, self.graph.confidence.training
        folder = self._results_folder(graph.held_out, train)
        save_found(folder, train, self._resized(graph.held_out, train.frames), graph.classes)
        pictures = training.detector.pictures(self.runner.value(graph.fitted))
        save_pictures(folder, graph.classes, pictures)
        return {"results": str(folder), **self._maps(graph.held_out, train, training.scenes)}

    def _testing_files(self) -> dict[str, str]:
        return self._maps(self._detected, self.graph.test, self._detected.boxes.scenes)

    def _maps(self, node: SetNode[Found], split: Split, scenes: Framed) -> dict[str, str]:
        if not (name := self.graph.config.options.maps):
            return {}
        folder, sizes, runner = Path(name).expanduser(), scenes.sizes(split.images), self.runner
        found, classes = self._resized(node, sizes), self.graph.classes
        save_maps(folder, found, classes, split.ids, sizes, runner.workers, runner.progress)
        return {"maps": str(folder)}

    def _resized(self, node: SetNode[Found], sizes: Array) -> Found:
        return self.runner.value(node).resized([image.size for image in node.images], sizes)

    @property
    def _detected(self) -> Detected:
        assert isinstance(self.graph.outcome, Detected)
        return self.graph.outcome

    @cached_property
    def _found(self) -> Found:
        """In the pixels of the test split's annotations."""
        return self._resized(self._detected, self.graph.test.frames)


TASKS: dict[str, type[Outcomes]] = {
    "classification": ClassificationOutcomes,
    "detection": DetectionOutcomes,
}
