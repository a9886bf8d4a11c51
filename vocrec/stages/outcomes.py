"""What each subcommand makes of its finished nodes."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from vocrec.datasets.examples import Split
from vocrec.datasets.remarks import class_remarks
from vocrec.errors import count, require
from vocrec.model.file import save
from vocrec.model.graphs import detached
from vocrec.model.model import Model
from vocrec.model.prediction import require_finite
from vocrec.model.refusal import blaming
from vocrec.report.drawing import CELLS_SUFFIX, drawing_paths
from vocrec.report.summary import Summary
from vocrec.stages.draw import draw
from vocrec.stages.evaluate import judge_scores
from vocrec.stages.graph import Graph
from vocrec.stages.timing import costs_per_image
from vocrec.store.keys import digest
from vocrec.store.nodes import Node
from vocrec.store.runner import Runner

#: How many test images `draw=DIR` shows.
DRAWN = 24


@dataclass(frozen=True)
class Outcomes(ABC):
    """A subclass says what is particular to its task."""

    graph: Graph
    runner: Runner

    graph_type: ClassVar[type[Graph]]

    @staticmethod
    @abstractmethod
    def _judge_files(folder: Path, split: Split, rule: str) -> Summary: ...

    @abstractmethod
    def _cross_validated(self) -> Summary:
        """Of the training split."""

    @abstractmethod
    def _save(self, folder: Path) -> Path:
        """Writes the result files of the test split, and says what would be handed in."""

    @abstractmethod
    def _judge(self) -> Summary:
        """Of the test split."""

    def _training_files(self) -> dict[str, str]:
        """Writes what there is to show of the training split, and says where."""
        return {}

    def _testing_files(self) -> dict[str, str]:
        """Likewise of the test split, besides its result files."""
        return {}

    def _drawings(self) -> dict[str, str]:
        """Of some test images, each as its first class sees it, if it has one."""
        graph, options = self.graph, self.graph.config.options
        if not options.draw:
            return {}
        test = graph.test
        rng = np.random.default_rng(options.seed)
        drawn = test.where(rng.permutation(len(test)) < DRAWN)
        files = [str(image.path) for image in drawn.images]
        paths = drawing_paths(options.draw, files, CELLS_SUFFIX)
        columns = [int(r.argmax()) if r.max() > 0 else None for r in drawn.labels(graph.classes)]
        draw(self.runner, graph.drawn, drawn.images, columns, paths)
        return {"drawings": options.draw}

    def _judged_folds(self) -> Summary:
        """From the training images' out-of-fold scores."""
        graph, config, train = self.graph, self.graph.config, self.graph.train
        held_out = self.runner.value(graph.cross_validated)
        scores = dict(zip(graph.classes, held_out[: len(train)].T, strict=True))
        judged = judge_scores(scores, train, config.dataset.ap, exclusive=graph.is_exclusive)
        return Summary(f"{config.svm.folds}-fold cross-validation on {train.name}", judged.metrics)

    def _results_folder(self, node: Node[Any], split: Split) -> Path:
        store, task = self.runner.store, self.graph.config.options.task
        key = digest([store[node].description, task, split.name, split.ids, self.graph.classes])
        return store.workdir / "results" / key

    def _fit_details(self) -> dict[str, object]:
        return {"train": self.graph.train.name, "train_images": len(self.graph.train)}

    @classmethod
    def of_files(cls, graph: Graph) -> Summary:
        config, test = graph.config, graph.test
        folder, task = Path(str(config.options.results)).expanduser(), config.options.task
        require(
            test.is_labelled, f"split '{test.name}' has no labels to score by. Set dataset.test."
        )
        summary = cls._judge_files(folder, test, config.dataset.ap)
        details = {"task": task, "test": test.name, "results": str(folder)}
        return replace(summary, title=f"{task} results on {test.name}", details=details)

    def of(self, command: str) -> Summary:
        outcomes = {
            "pool": lambda: Summary(details=self._drawings()),
            "train": self._training,
            "detect": lambda: self._testing(judging=False),
            "contextualize": lambda: self._training().adding(
                **self._testing(judging=False).details
            ),
            "evaluate": lambda: self._testing(judging=True),
            "export": self._export,
        }
        return outcomes.get(command, Summary)()

    def _training(self) -> Summary:
        """The cross-validated figure lets settings be compared without touching the test split."""
        graph, train = self.graph, self.graph.train
        summary = self._cross_validated().noting(class_remarks(train.classes, graph.classes, train))
        details = {**self._fit_details(), **self._training_files()}
        return summary.adding(task=graph.config.options.task, **details)

    def _testing(self, *, judging: bool) -> Summary:
        graph, config, test = self.graph, self.graph.config, self.graph.test
        if config.model:
            said = self.runner.value(graph.outcome)
            with blaming(config.model.path):
                require_finite(said)
        folder = self._results_folder(graph.outcome, test)
        submission = self._save(folder)
        if not test.is_labelled:
            summary = Summary(details={"submission": str(submission)})
        else:
            summary = self._judge() if judging else Summary()

        classes = tuple(dict.fromkeys([*test.classes, *graph.classes]))
        notes = class_remarks(classes, graph.classes, test) if judging else []
        lent = config.vocabulary.trained_on if config.vocabulary else ()
        if seen := sum(image.content in lent for image in test.images):
            notes.append(f"the vocabulary's model was trained on {count(seen, 'test image')}")
        if config.model:
            origin, summary = config.options.model, summary.adding(model=config.options.model)
        else:
            origin, summary = graph.train.name, summary.adding(**self._fit_details())
        summary = summary.adding(**self._testing_files(), **self._drawings())
        if config.options.timed:
            summary = summary.adding(**costs_per_image(graph, self.runner))
        task = config.options.task
        summary = replace(summary, title=f"{task}, {origin} -> {test.name}").noting(notes)
        return summary.adding(task=task, test=test.name, test_images=len(test), results=str(folder))

    def _export(self) -> Summary:
        graph, config = self.graph, self.graph.config
        path = Path(str(config.options.model)).expanduser()
        trained_on = frozenset(image.content for image in graph.train.images)
        output = detached(graph.exported, self.runner)
        save(Model(graph.classes, config.methods, output, trained_on), path)
        note = f"the model has learned from {count(len(graph.train), 'image')}"
        hint = "" if config.options.refit == "all" else "; refit=all uses every labelled image"
        return self._training().noting([note + hint]).adding(model=str(path))
