"""What each task has to report of a run with `context`: its figure beside the one without."""

from abc import abstractmethod
from dataclasses import replace
from functools import cached_property

from vocrec.arrays import FloatArray
from vocrec.context.system import NO_CONTEXT, Recognised
from vocrec.datasets.examples import Split
from vocrec.detection.found import Found
from vocrec.report.summary import Summary
from vocrec.stages.context_graph import ContextGraph
from vocrec.stages.evaluate import judge_scores
from vocrec.stages.evaluate_detection import judge_found
from vocrec.stages.outcomes import Outcomes
from vocrec.stages.tasks import ClassificationOutcomes, DetectionOutcomes


class _InContext(Outcomes):
    graph: ContextGraph
    graph_type = ContextGraph

    @abstractmethod
    def _judged(self, said: Recognised, split: Split) -> Summary: ...

    def _cross_validated(self) -> Summary:
        graph, held_out = self.graph, self.runner.value(self.graph.training).held_out
        title = f"{graph.config.svm.folds}-fold cross-validation on {graph.train.name}"
        return Summary(title, self._judged(held_out, graph.train).metrics)

    def _judge(self) -> Summary:
        return self._judged(self._said, self.graph.test)

    def _fit_details(self) -> dict[str, object]:
        return {**Outcomes._fit_details(self), "rounds": self.graph.settings.method.rounds}

    def _training_files(self) -> dict[str, str]:
        return {}

    def _testing_files(self) -> dict[str, str]:
        return {}

    @property
    def _said(self) -> Recognised:
        return self.runner.value(self.graph.outcome)


class ClassificationInContext(_InContext, ClassificationOutcomes):
    @property
    def _scores(self) -> FloatArray:
        return self._said.predicted.scores

    def _judged(self, said: Recognised, split: Split) -> Summary:
        rule, exclusive = self.graph.config.dataset.ap, self.graph.is_exclusive
        ours, plain = (
            judge_scores(self._by_class(each), split, rule, exclusive=exclusive)
            for each in (said.predicted.scores, said.plain)
        )
        name = "accuracy_no_context" if ours.confusion else "map_no_context"
        return ours.measuring(replace(plain.metrics[0], name=name))


class DetectionInContext(_InContext, DetectionOutcomes):  # type: ignore[misc]
    @cached_property
    def _found(self) -> Found:
        return as_annotated(self._said.found, self.graph.test)

    def _judged(self, said: Recognised, split: Split) -> Summary:
        graph, found = self.graph, as_annotated(said.found, split)
        rankings, rule = {"no_context": NO_CONTEXT}, graph.config.dataset.ap
        return judge_found(found, graph.classes, rankings, split, rule, said.predicted.scores)


def as_annotated(found: Found, split: Split) -> Found:
    return found.resized([image.size for image in split.images], split.frames)


TASKS_IN_CONTEXT: dict[str, type[Outcomes]] = {
    "classification": ClassificationInContext,
    "detection": DetectionInContext,
}
