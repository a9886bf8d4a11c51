"""Builds one trial's nodes from the config. Files are read only for the splits that are used."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import numpy as np

from vocrec.datasets.examples import Split
from vocrec.datasets.names import class_key
from vocrec.datasets.pictures import Mirrored
from vocrec.datasets.trials import Trial
from vocrec.errors import require, some
from vocrec.evaluation.accuracy import is_exclusive
from vocrec.model.graphs import applied, in_order
from vocrec.stages.config import Config
from vocrec.stages.encode import Encoded
from vocrec.stages.extract import Descriptors
from vocrec.stages.pipeline import Maker, vocabularies
from vocrec.stages.predict import Predictions, Scores
from vocrec.stages.train import Calibrated, Classifier, Examples
from vocrec.stages.train_gmm import Vocabulary
from vocrec.stages.vectors import Fused
from vocrec.store.nodes import Images, Node, SetNode, Wired
from vocrec.store.plan import Goal

#: These never open the test split, so choosing settings by them keeps its figure honest.
TRAINING_ONLY = ("train-gmm", "train", "export")


class Graph:
    def __init__(self, config: Config, trial: Trial) -> None:
        self.config, self.trial = config, trial

    def splits(self, command: str) -> list[Split]:
        """What a subcommand reads."""
        if self.config.options.results or self.config.model:
            return [self.test]
        return [self.train] if command in TRAINING_ONLY else [self.train, self.test]

    def targets(self, command: str) -> list[Goal]:
        """What a subcommand must reach. The last is what it is named for."""
        return self._goals()[command]()

    def remarks(self, command: str) -> list[str]:
        """What the methods make of the data, if users should know. It is asked before any work."""
        return []

    @property
    def train(self) -> Split:
        return self.trial.everything if self.config.options.refit == "all" else self.trial.train

    @cached_property
    def test(self) -> Split:
        if self.config.model:
            return self.trial.test_for_model(self.config.model.trained_on)
        return self.trial.test_for_results() if self.config.options.results else self.trial.test

    @cached_property
    def classes(self) -> tuple[str, ...]:
        """Those that get scores. A model's are spelt as the data set spells them."""
        if not self.config.model:
            return self.trained_classes
        spelling = {class_key(name): name for name in self.test.classes}
        return tuple(spelling.get(class_key(name), name) for name in self.config.model.classes)

    @property
    def trained_classes(self) -> tuple[str, ...]:
        return self.train.shown

    @property
    def is_exclusive(self) -> bool:
        """Whether the classifier gives each image exactly one class."""
        if self.config.model:
            return self.config.model.fitted[Calibrated.name].value.exclusive
        return is_exclusive(self.classifier.labels)

    @cached_property
    def vectors(self) -> Fused:
        return self.config.pipeline.vectors(self._maker)

    @cached_property
    def classifier(self) -> Classifier:
        config, train = self.config, self.train
        require(self.classes, f"split '{train.name}' has no positive example of any class")
        require(
            len(self.classes) > 1 or not train.is_single_label,
            f"every image of split '{train.name}' is of class '{self.classes[0]}', so there is "
            "nothing to tell apart. Check dataset.root, or add images of another class.",
        )
        images = self._training_images
        # A mirror image has its original's labels, and stays in the same fold.
        rows = np.arange(len(images)) % len(train)
        labels, kin = train.labels(self.classes)[rows], train.kin[rows]
        examples = Examples(images, labels, kin, config.svm, config.options.seed)
        return config.classifier.node(self.vectors, examples)

    @cached_property
    def outcome(self) -> SetNode[Any]:
        """What is said of the test images."""
        test, model = self.test, self.config.model
        if model:
            outcome = self._of_model(applied(model.output, test.images))
        else:
            outcome = self._outcome_for(test.images)  # it names the training split's faults
        require(
            not test.is_labelled or set(self.classes) & set(test.shown),
            f"split '{test.name}' has no example of any trained class: {some(self.classes)}.",
        )
        return outcome

    @property
    def exported(self) -> SetNode[Any]:
        """It has no images until someone brings them."""
        return Predictions((), self._scores_of(()), self.calibration)

    @cached_property
    def calibration(self) -> Calibrated:
        return Calibrated(self.train.images, self.classifier)

    def _goals(self) -> dict[str, Callable[[], list[Goal]]]:
        return {
            "extract": self._extraction,
            "train-gmm": lambda: [Goal(node) for node in self._nodes(Vocabulary)],
            "encode": lambda: self._for_all_images(self._nodes(Encoded)),
            "pool": lambda: self._for_all_images(self.vectors.inputs),
            "train": lambda: [Goal(self.classifier)],
            "evaluate": lambda: [Goal(self.outcome)],
            "export": lambda: [Goal(self.calibration)],
        }

    def _outcome_for(self, images: Images) -> SetNode[Any]:
        return self._scores_of(images)

    def _of_model(self, output: SetNode[Any]) -> SetNode[Any]:
        return next(node for node in reversed(in_order(output)) if isinstance(node, Scores))

    def _scores_of(self, images: Images) -> Scores:
        return Scores(images, self.classifier, self.classifier.vectors, len(self.classes))

    @property
    def _roots(self) -> list[Wired]:
        """What the learners read."""
        return [self.vectors]

    @cached_property
    def _maker(self) -> Maker:
        lender = self.config.vocabulary
        given = vocabularies(lender.output) if lender else None
        return Maker(self.train.images, self.config.options.seed, given)

    def _extraction(self) -> list[Goal]:
        samples = [Goal(node.sample, node.images) for node in self._nodes(Vocabulary)]
        return [*self._for_all_images(self._nodes(Descriptors)), *samples]

    def _nodes[Kind](self, kind: type[Kind]) -> list[Kind]:
        nodes = dict.fromkeys(node for root in self._roots for node in in_order(root))
        return [node for node in nodes if isinstance(node, kind)]

    def _for_all_images(self, nodes: Iterable[Node[Any]]) -> list[Goal]:
        return [Goal(node, self._training_images + self.test.images) for node in nodes]

    @property
    def _training_images(self) -> Images:
        images: Images = self.train.images
        return images + tuple(map(Mirrored, images)) if self.config.options.flip else images
