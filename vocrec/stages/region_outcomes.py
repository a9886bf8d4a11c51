"""What each task has to report of adaptable regions."""

from dataclasses import replace

from vocrec.evaluation.localisation import correct_localisation
from vocrec.evaluation.result import Metric
from vocrec.report.summary import Summary
from vocrec.stages.evaluate_detection import by_class
from vocrec.stages.outcomes import Outcomes
from vocrec.stages.region_graph import RegionDetectionGraph, RegionGraph
from vocrec.stages.retrieve import retrieve
from vocrec.stages.tasks import ClassificationOutcomes, DetectionOutcomes


class _OfRegions(Outcomes):
    graph: RegionGraph

    def _cross_validated(self) -> Summary:
        return self._judged_folds()

    def _fit_details(self) -> dict[str, object]:
        graph, trained = self.graph, self.runner.value(self.graph.training)
        objectives = dict(zip(graph.classes, trained.objectives.tolist(), strict=True))
        return {**Outcomes._fit_details(self), "c": trained.c, "objectives": objectives}


class RegionClassification(_OfRegions, ClassificationOutcomes):
    graph_type = RegionGraph

    def of(self, command: str) -> Summary:
        return retrieve(self.graph, self.runner) if command == "retrieve" else super().of(command)


class RegionDetection(_OfRegions, DetectionOutcomes):
    graph: RegionDetectionGraph  # type: ignore[assignment]
    graph_type = RegionDetectionGraph  # type: ignore[assignment]

    def _cross_validated(self) -> Summary:
        """No box was learned from, so the training images need not be held out."""
        if corloc := self._corloc():
            return Summary(f"localisation on {self.graph.train.name}", corloc)
        summary = super()._cross_validated()
        return replace(summary, title=f"{summary.title}, of image labels")

    def _judge(self) -> Summary:
        summary = super()._judge()
        unknown = dict.fromkeys(summary.metrics[0].per_class)
        corloc = [replace(m, per_class={**unknown, **m.per_class}) for m in self._corloc()]
        return summary.measuring(*corloc)

    def _training_files(self) -> dict[str, str]:
        graph = self.graph
        return (
            self._maps(graph.located, graph.train, graph.located.boxes.scenes)
            if graph.located
            else {}
        )

    def _corloc(self) -> list[Metric]:
        graph = self.graph
        if not graph.located:
            return []
        found = by_class(self._resized(graph.located, graph.train.frames), graph.classes)
        objects = graph.train.any_objects()
        shares = {name: correct_localisation(found[name], objects[name]) for name in found}
        return [Metric("corloc", shares)] if set(shares.values()) != {None} else []


TASKS_OF_REGIONS: dict[str, type[Outcomes]] = {
    "classification": RegionClassification,
    "detection": RegionDetection,
}
