"""The typed config of a run. Everything that is wrong with it is refused here, before any work."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from vocrec.coding.em import Em
from vocrec.coding.interface import Coding
from vocrec.datasets.dataset import Source
from vocrec.errors import InputError, require
from vocrec.features.images import ImageLoader
from vocrec.features.pca import Pca
from vocrec.features.points import Feature
from vocrec.files import is_writable
from vocrec.learning.svm import Svm
from vocrec.parallel import Workers, usable_cores
from vocrec.pooling.normalization import Normalization
from vocrec.pooling.partition import Pooling
from vocrec.stages.evaluate import TASKS
from vocrec.stages.extract import Sampling
from vocrec.stages.sections import as_section, method, refuse_unknown, settings
from vocrec.stages.train import Linear
from vocrec.units import parse_bytes


@dataclass(frozen=True)
class Pipeline:
    """From an image to its vector."""

    image: ImageLoader
    features: Feature
    sample: Sampling
    pca: Pca
    gmm: Em
    coding: Coding
    pooling: Pooling
    norm: Normalization

    def __post_init__(self) -> None:
        require(
            self.pca.dim <= self.features.dimensions,
            f"pca.dim={self.pca.dim} exceeds the features' {self.features.dimensions} dimensions",
        )
        require(
            self.gmm.size <= self.sample.size,
            f"gmm.size={self.gmm.size} exceeds sample.size={self.sample.size}. Raise the latter.",
        )


@dataclass(frozen=True)
class Cache:
    budget: str = "4GB"

    def __post_init__(self) -> None:
        try:
            parse_bytes(self.budget)
        except InputError as error:
            raise InputError(f"budget: {error}") from error


@dataclass(frozen=True)
class Options:
    """The keys that belong to no section."""

    task: str = "classification"
    results: str | None = None
    seed: int = 0
    threads: int | None = None
    workdir: str = "runs"
    output: str | None = None
    dry_run: bool = False

    def __post_init__(self) -> None:
        require(self.task in TASKS, f"task must be {' or '.join(TASKS)}, not '{self.task}'")
        require(self.seed >= 0, "seed must not be negative")
        require(self.threads is None or self.threads >= 1, "threads must be at least 1")
        if self.output:
            path = Path(self.output).expanduser()
            is_folder = path.is_dir() or self.output.endswith("/")
            require(not is_folder, f"output={self.output} is a folder. Name a JSON file.")
            require(is_writable(path), f"output={self.output} cannot be written. Choose another.")


@dataclass(frozen=True)
class Config:
    dataset: Source
    pipeline: Pipeline  # the classifier's
    classifier: Linear
    svm: Svm
    budget: float
    workers: Workers
    options: Options


PIPELINE_KEYS = [field.name for field in fields(Pipeline)]
#: What only a run of our own methods uses.
METHOD_KEYS = [*PIPELINE_KEYS, "classifier", "svm", "backend", "cache"]
OPTION_KEYS = [field.name for field in fields(Options)]


def load_config(values: Mapping[str, Any], command: str, given: Collection[str]) -> Config:
    """`values` is the composed config, and `given` has the keys set on the command line."""
    known = ["dataset", "executor", *METHOD_KEYS, *OPTION_KEYS]
    require("experiment" not in values, "an experiment's file must start with: # @package _global_")
    refuse_unknown("", values, known)
    for key in known:
        require(key in values, f"{key} cannot be removed from the config")
    options = settings(Options, "", {key: values[key] for key in OPTION_KEYS})
    classifier = dict(as_section("classifier", values["classifier"]))
    executor = as_section("executor", values["executor"])
    config = Config(
        dataset=method("dataset", values["dataset"]),
        pipeline=_pipeline(values, "classifier.pipeline", classifier.pop("pipeline", {})),
        classifier=method("classifier", classifier),
        svm=settings(Svm, "svm", values["svm"]),
        budget=parse_bytes(settings(Cache, "cache", values["cache"]).budget),
        workers=method("executor", {"threads": options.threads or usable_cores(), **executor}),
        options=options,
    )
    _refuse_ignored(config, command, given)
    return config


def _pipeline(values: Mapping[str, Any], key: str, own: object) -> Pipeline:
    """The top-level pipeline, changed by what its owner sets under `key`."""
    changes = dict(as_section(key, own))
    refuse_unknown(f"{key}.", changes, PIPELINE_KEYS)
    merged = OmegaConf.merge({name: values[name] for name in PIPELINE_KEYS}, changes)
    sections: Any = OmegaConf.to_container(merged)
    return Pipeline(**{name: method(name, sections[name]) for name in PIPELINE_KEYS})


def _refuse_ignored(config: Config, command: str, given: Collection[str]) -> None:
    options = config.options
    if options.results:
        require(command == "evaluate", f"{command} does not read results. Use `vocrec evaluate`.")
        require(not options.dry_run, "results=DIR builds nothing, so leave dry_run out.")
        for key in given:
            require(
                key.partition(".")[0] not in [*METHOD_KEYS, "experiment", "seed"],
                f"{key} has no effect with results=DIR, which only scores files. Leave one out.",
            )
    else:
        require(
            options.task == "classification",
            f"task={options.task} can only score result files. Add results=DIR.",
        )
