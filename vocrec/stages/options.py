"""The keys that belong to no section, and which subcommands they make sense for."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from vocrec.errors import require
from vocrec.files import check_writable, is_writable
from vocrec.model.file import is_model
from vocrec.report.output import check_output

TASKS = ("classification", "detection")
REFITS = ("train", "all")
MOST_MATCHES = 200


@dataclass(frozen=True)
class Options:
    task: str = "classification"
    results: str | None = None
    model: str | None = None
    refit: str = "train"
    vocabulary: str | None = None
    network: str | None = None
    flip: bool = False
    maps: str | None = None
    draw: str | None = None
    query: str | None = None
    label: str | None = None
    matches: int = 8
    timed: int = 0
    seed: int = 0
    threads: int | None = None
    workdir: str = "runs"
    output: str | None = None
    dry_run: bool = False

    def __post_init__(self) -> None:
        require(self.task in TASKS, f"task must be {' or '.join(TASKS)}, not '{self.task}'")
        require(self.refit in REFITS, f"refit must be {' or '.join(REFITS)}, not '{self.refit}'")
        require(self.timed >= 0, "timed is a number of images, or 0 for none")
        require(1 <= self.matches <= MOST_MATCHES, f"matches must be from 1 to {MOST_MATCHES}")
        require(self.seed >= 0, "seed must not be negative")
        require(self.threads is None or self.threads >= 1, "threads must be at least 1")

    def check_for(self, command: str, inputs: Sequence[str | None]) -> None:
        """`inputs` are the files and folders that the run reads, besides those named here."""
        check_output(self.output, [*inputs, self.model, self.vocabulary, self.query])
        require(
            command != "detect" or self.task == "detection",
            f"detect has no use for task={self.task}. Leave it out.",
        )
        if self.results:
            require(
                command == "evaluate", f"{command} does not read results. Use `vocrec evaluate`."
            )
            require(not self.dry_run, "results=DIR builds nothing, so leave dry_run out.")
            require(
                not self.model, "evaluate scores either results=DIR or model=FILE. Leave one out."
            )
        require(
            not self.model or command in ("export", "detect", "evaluate", "retrieve"),
            f"{command} has no use for model=FILE. To reuse its vocabulary: vocabulary=FILE",
        )
        require(self.refit == "train" or command == "export", "refit is only for `vocrec export`.")
        is_fitting = command == "export" or not (self.model or self.results)
        require(
            not self.vocabulary or (is_fitting and command != "train-gmm"),
            "vocabulary=FILE has no effect here. It is for a run that trains.",
        )
        require(
            not self.network or self.vocabulary or (self.model and not is_fitting),
            "network=DIR says where the network of a model file is. To train: features.model=DIR",
        )
        require(
            not self.flip or is_fitting,
            "flip=true has no effect here. It is for a run that trains.",
        )
        require(
            not self.timed or (command == "evaluate" and not self.results),
            "timed is only for `vocrec evaluate` on images.",
        )
        require(
            command == "retrieve"
            or (self.query, self.label, self.matches) == (None, None, Options.matches),
            "query, label and matches are only for `vocrec retrieve`.",
        )
        if self.maps:
            require(
                command in ("train", "detect", "evaluate") and not self.results,
                "maps=DIR is only for `vocrec train`, `detect` and `evaluate` on images.",
            )
            _check_folder("maps", self.maps, inputs)
        if self.draw:
            require(
                command in ("pool", "evaluate") and not self.results,
                "draw=DIR is only for `vocrec pool`, `predict` and `evaluate` on images.",
            )
            _check_folder("draw", self.draw, inputs)
        if command == "export":
            require(self.model, "say where the model goes: vocrec export model=FILE.h5")
            path = check_writable("model", str(self.model))
            require(
                path.resolve() not in _resolved(inputs),
                f"model={path} would replace a file that this run reads. Choose another name.",
            )
            require(
                not path.exists() or (path.is_file() and not path.stat().st_size) or is_model(path),
                f"{path} is not a vocrec model, or is damaged. Remove it, or choose another name.",
            )


def _check_folder(key: str, name: str, inputs: Sequence[str | None]) -> None:
    folder = Path(name).expanduser().resolve()
    require(
        is_writable(folder) and not folder.is_file(),
        f"{key}={name} is not a folder that can be written to. Choose another.",
    )
    require(
        not any(map(folder.is_relative_to, _resolved(inputs))),
        f"{key}={name} lies in the data set, whose images they would join. Move it.",
    )


def _resolved(names: Sequence[str | None]) -> list[Path]:
    return [Path(each).expanduser().resolve() for each in names if each]
