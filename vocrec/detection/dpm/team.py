"""The classes of a round as one model, so that all their filters are applied together."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from vocrec.arrays import Array, FloatArray, IntArray
from vocrec.detection.dpm.learner import ClassLearner
from vocrec.detection.dpm.model import PartModel
from vocrec.detection.dpm.notes import COMPONENT, constraints_of
from vocrec.evaluation.detection import by_value
from vocrec.learning.constraints import Constraints


@dataclass(frozen=True)
class Haul:
    """What an image gives the team's components, by their numbers."""

    constraints: dict[int, tuple[Constraints, FloatArray]]  # with how much each is violated
    lessons: list[tuple[int, FloatArray]] = field(default_factory=list)


class Team:
    def __init__(self, learners: Mapping[int, ClassLearner]) -> None:
        self.model = PartModel.concatenated(each.model for each in learners.values())
        #: Those of each class.
        self.components = by_value(self.model.classes)
        self._vectors = self.model.vectors
        self._owners = [(each, k) for each in learners.values() for k in range(len(each.model))]

    def haul(self, rows: Array, notes: IntArray) -> Haul:
        """Any thread may call this."""
        haul = Haul({})
        for component, own in by_value(notes[:, COMPONENT]).items():
            costs = self._owners[component][0].terms.weighting.costs
            constraints = constraints_of(rows[own], notes[own], costs)
            violations = constraints.margins - constraints.rows @ self._vectors[component]
            haul.constraints[component] = constraints, violations
        return haul

    def take(self, haul: Haul) -> None:
        for component, each in haul.constraints.items():
            learner, own = self._owners[component]
            learner.add(own, *each)
        for component, lesson in haul.lessons:
            learner, own = self._owners[component]
            learner.add_lesson(own, lesson)
