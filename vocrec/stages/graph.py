"""Builds a run's nodes from its config. Files are read only for the nodes that are asked for."""

from functools import cached_property

from vocrec.arrays import IntArray
from vocrec.datasets.dataset import Dataset, Split
from vocrec.datasets.image_files import identify
from vocrec.errors import require
from vocrec.stages.config import Config, Pipeline
from vocrec.stages.encode import Encoded, Projected
from vocrec.stages.evaluate import Scores
from vocrec.stages.extract import Descriptors, Sample
from vocrec.stages.pool import Pooled
from vocrec.stages.train import Classifier
from vocrec.stages.train_gmm import Vocabulary
from vocrec.store.nodes import Images
from vocrec.store.plan import Goal


def pipeline_nodes(pipeline: Pipeline, training: Images, seed: int) -> Pooled:
    """The chain from an image to its vector, with the vocabulary fitted on `training`."""
    descriptors = Descriptors(pipeline.image, pipeline.features)
    sampled, per_image = pipeline.sample.choose(training, seed)
    sample = Sample(descriptors, per_image, seed)
    vocabulary = Vocabulary(sampled, sample, pipeline.pca, pipeline.gmm, seed)
    projected = Projected(descriptors, vocabulary)
    codes = Encoded(projected, vocabulary, pipeline.coding.encoder())
    return Pooled(
        descriptors, vocabulary, projected, codes, pipeline.coding, pipeline.pooling, pipeline.norm
    )


class Graph:
    def __init__(self, config: Config, dataset: Dataset) -> None:
        self.config, self.dataset = config, dataset

    def targets(self, command: str) -> list[Goal]:
        """What a subcommand must reach. The last is what it is named for."""
        return {
            "extract": lambda: [
                Goal(self.vectors.descriptors, self.all_images),
                Goal(self.vectors.vocabulary.sample, self.vectors.vocabulary.images),
            ],
            "train-gmm": lambda: [Goal(self.vectors.vocabulary)],
            "encode": lambda: [Goal(self.vectors.codes, self.all_images)],
            "pool": lambda: [Goal(self.vectors, self.all_images)],
            "train": lambda: [Goal(self.classifier)],
            "evaluate": lambda: [Goal(self.scores)],
        }[command]()

    @cached_property
    def train(self) -> Split:
        return self.dataset.split(self.config.dataset.train)

    @cached_property
    def test(self) -> Split:
        test = self.dataset.split(self.config.dataset.test)
        shared = test.index.keys() & self.train.ids
        require(
            not shared,
            f"splits '{self.train.name}' and '{test.name}' share {len(shared):,} images, so the "
            "result would be too good.\nChoose separate ones, for example: "
            "dataset.train=train dataset.test=val",
        )
        return test

    @cached_property
    def train_images(self) -> Images:
        return identify(self.dataset.images(self.train), self.config.workers)

    @cached_property
    def test_images(self) -> Images:
        return identify(self.dataset.images(self.test), self.config.workers)

    @property
    def all_images(self) -> Images:
        return self.train_images + self.test_images

    @cached_property
    def train_labels(self) -> IntArray:
        return self._labels(self.train)

    @cached_property
    def test_labels(self) -> IntArray:
        return self._labels(self.test)

    def _labels(self, split: Split) -> IntArray:
        labels = self.dataset.labels(split)
        require((labels > 0).any(), f"split '{split.name}' has no positive example of any class")
        return labels

    @cached_property
    def vectors(self) -> Pooled:
        return pipeline_nodes(self.config.pipeline, self.train_images, self.config.options.seed)

    @cached_property
    def classifier(self) -> Classifier:
        config = self.config
        return config.classifier.node(
            self.vectors, self.train_images, self.train_labels, config.svm, config.options.seed
        )

    @cached_property
    def scores(self) -> Scores:
        images, _ = self.test_images, self.test_labels  # bad labels stop the run before its work
        return Scores(images, self.classifier, self.vectors)
