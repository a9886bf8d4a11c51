"""The alternation that trains latent SVMs (Felzenszwalb et al. 2010, section 4).

In each round, the positives' latent values are chosen by the weights in hand, which makes the
problem convex. That is then solved in turn with mining for the constraints that it violates.
Several models go through a round together, so that they share each pass over the data. What each
has learned is kept after every round, and training takes up from there.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from vocrec.parallel import SERIAL, Workers


class Checkpoints(Protocol):
    """Dataclasses of arrays that outlast an interruption."""

    def load[State](self, name: str, kind: type[State]) -> State | None: ...

    def save(self, name: str, value: object) -> None: ...


class NoCheckpoints:
    def load[State](self, name: str, kind: type[State]) -> State | None:
        return None

    def save(self, name: str, value: object) -> None:
        pass


NO_CHECKPOINTS = NoCheckpoints()


class Learner[State](Protocol):
    """One model during a round."""

    def solve(self) -> None: ...

    def state(self) -> State:
        """All that the next round needs."""


class Problem[State](Protocol):
    """Models go by their numbers. What one learns must not depend on which others are there."""

    #: Tells its checkpoints from those of other problems.
    name: str

    @property
    def rounds(self) -> int: ...

    def start(self, model: int) -> State: ...

    def relabel(self, number: int, states: Mapping[int, State]) -> Mapping[int, Learner[State]]:
        """The convex problems of that round."""

    def batches(self, number: int) -> Sequence[Sequence[int]]:
        """What that round mines. The problems are solved after each batch."""

    def mine(self, number: int, learners: Mapping[int, Any], batch: Sequence[int]) -> None: ...


def alternate[State](
    problem: Problem[State],
    models: Sequence[int],
    checkpoints: Checkpoints = NO_CHECKPOINTS,
    workers: Workers = SERIAL,
) -> list[State]:
    """The final state of each of these models."""
    states, reached = {model: problem.start(model) for model in models}, dict.fromkeys(models, 0)
    for model in models:
        for number in range(problem.rounds, 0, -1):
            if kept := checkpoints.load(_name(problem, model, number), type(states[model])):
                states[model], reached[model] = kept, number
                break
    for number in range(min(reached.values()), problem.rounds):
        due = {model: states[model] for model in models if reached[model] <= number}
        for model, state in _round(problem, number, due, workers).items():
            checkpoints.save(_name(problem, model, number + 1), state)
            states[model] = state
    return list(states.values())


def _round[State](
    problem: Problem[State], number: int, states: Mapping[int, State], workers: Workers
) -> dict[int, State]:
    learners = problem.relabel(number, states)
    for batch in problem.batches(number):
        problem.mine(number, learners, batch)
        workers.run(lambda learner: learner.solve(), learners.values())
    learned = workers.map(lambda learner: learner.state(), learners.values())
    return dict(zip(learners, learned, strict=True))


def _name[State](problem: Problem[State], model: int, rounds: int) -> str:
    return f"{problem.name} {model} after {rounds}"
