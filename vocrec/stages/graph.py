"""Builds one trial's nodes from the config. Files are read only for the splits that are used."""

from collections.abc import Callable, Iterable
from functools import cached_property, partial
from typing import Any

import numpy as np

from vocrec.datasets.examples import Split
from vocrec.datasets.names import class_key
from vocrec.datasets.pictures import Mirrored
from vocrec.datasets.trials import Trial
from vocrec.errors import require, some
from vocrec.evaluation.accuracy import is_exclusive
from vocrec.fusion import parts
from vocrec.model.graphs import for_other, in_order
from vocrec.pooling.guided import Guided
from vocrec.regions.method import Regions
from vocrec.stages.config import Config
from vocrec.stages.draw import subject_of
from vocrec.stages.encode import Encoded
from vocrec.stages.extract import Descriptors, shrinking_remarks
from vocrec.stages.pipeline import Maker, vocabularies
from vocrec.stages.predict import Predictions, scores_of
from vocrec.stages.search import Latents
from vocrec.stages.side import fitted_guides
from vocrec.stages.train import Calibrated, Classifier, Examples, HeldOutScores
from vocrec.stages.train_gmm import Vocabulary
from vocrec.stages.train_streamed import within_memory
from vocrec.stages.vectors import ClassSpecific, Learnable
from vocrec.store.nodes import Fit, Images, Node, SetNode, Wired
from vocrec.store.plan import Goal

#: These never open the test split, so choosing settings by them keeps its figure honest.
TRAINING_ONLY = ("train-gmm", "train", "export")


class Graph:
    def __init__(self, config: Config, trial: Trial) -> None:
        self.config, self.trial = config, trial
        #: The graphs of the detectors that serve this one, by their settings.
        self.assistants: dict[object, Any] = {}

    def splits(self, command: str) -> list[Split]:
        """What a subcommand reads."""
        if self.config.options.results or self.config.model:
            return [self.test]
        return [self.train] if command in TRAINING_ONLY else [self.train, self.test]

    def targets(self, command: str) -> list[Goal]:
        """What a subcommand must reach. The last is what it is named for."""
        goals, task = self._goals()[command](), self.config.options.task
        require(
            (command, task) != ("evaluate", "detection")
            or self.test.has_boxes
            or not self.test.is_labelled,
            "the test images have no boxes to judge a detector by. `vocrec detect` finds objects "
            "in them, and `vocrec train` cross-validates it.",
        )
        return goals

    def remarks(self, command: str) -> list[str]:
        """What the methods make of the data, if users should know. It is asked before any work."""
        config = self.config
        if config.model:
            return []
        images = [image for split in self.splits(command) for image in split.images]
        notes = shrinking_remarks(
            config.methods["image"], parts(config.methods["features"]), images
        )
        return notes + (config.side.remarks(self, command) if config.side else [])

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
        return is_exclusive(self._examples.labels)

    @cached_property
    def vectors(self) -> Learnable:
        """Of the training images."""
        pipeline, side, train = self.config.pipeline, self.config.side, self.train
        if not side:
            return pipeline.vectors(self._maker)
        assert isinstance(pipeline.pooling, Guided)
        known = train.images, train.labels(self.classes), self.config.options.seed
        guides = fitted_guides(side.guides(self), pipeline.pooling, *known)
        vectors = partial(pipeline.vectors, many=len(guides) > 1, guided=side.features)
        each = tuple(vectors(self._maker, own) for own in guides)
        return ClassSpecific(each) if len(each) > 1 else each[0]

    @property
    def drawn(self) -> Learnable | Latents:
        """What pictures of the test images show."""
        if not self.config.model:
            return for_other(self.vectors, self.test.images)
        return subject_of(self.outcome)

    @cached_property
    def classifier(self) -> Classifier:
        assert not isinstance(self.config.classifier, Regions)
        examples = self._examples  # they name the faults of the labels
        node = self.config.classifier.node(self.vectors, examples)
        return within_memory(node, needs_gram=self.config.has_context)

    @property
    def cross_validated(self) -> HeldOutScores:
        return self.classifier.cross_validated

    @cached_property
    def _examples(self) -> Examples:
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
        return Examples(images, labels, kin, config.svm, config.options.seed)

    @cached_property
    def outcome(self) -> SetNode[Any]:
        """What is said of the test images."""
        test, model = self.test, self.config.model
        if model:
            output = model.reading(getattr(self.config.side, "root", None)).output
            outcome = self._of_model(for_other(output, test.images))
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
        return Predictions((), self._outcome_for(()), self.calibration)

    @cached_property
    def calibration(self) -> Calibrated:
        return Calibrated(self.train.images, self.cross_validated, self.cross_validated.labels)

    def _goals(self) -> dict[str, Callable[[], list[Goal]]]:
        return {
            "extract": self._extraction,
            "train-gmm": lambda: [Goal(node) for node in self._nodes(Vocabulary)],
            "encode": lambda: self._for_all_images(self._nodes(Encoded)),
            "pool": lambda: self._for_all_images(self.vectors.inputs),
            "train": self._training_goals,
            "evaluate": lambda: [Goal(self.outcome)],
            "export": lambda: [
                Goal(node) for node in in_order(self.exported) if isinstance(node, Fit)
            ],
        }

    def _training_goals(self) -> list[Goal]:
        """Where C is chosen, the outcome is the cross-validated figure."""
        folds = [] if self.config.svm.c else [self.cross_validated]
        return list(map(Goal, [*folds, self.classifier]))

    def _outcome_for(self, images: Images) -> SetNode[Any]:
        return scores_of(images, self.classifier)

    def _of_model(self, output: SetNode[Any]) -> SetNode[Any]:
        assert isinstance(output, Predictions)
        return output.scores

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
        """In one pass, unless test images go through other nodes."""
        train, test = self._training_images, self.test.images
        pairs = [(node, for_other(node, test)) for node in nodes]
        if all(node is other for node, other in pairs):
            return [Goal(node, train + test) for node, _ in pairs]
        return [*(Goal(other, test) for _, other in pairs), *(Goal(n, train) for n, _ in pairs)]

    @property
    def _training_images(self) -> Images:
        images: Images = self.train.images
        return images + tuple(map(Mirrored, images)) if self.config.options.flip else images
