"""The `vocrec` command: picks the subcommand and hands the rest of the line to Hydra.

Imports wait until they are needed, so that help and completion answer at once.
"""

import gc
import io
import os
import re
import sys
from collections.abc import Callable
from typing import Any

from vocrec.cli.failures import reporting_failures
from vocrec.errors import InputError, require, suggestion

STAGES = {
    "extract": "describe the images, and sample descriptors for the vocabulary",
    "train-gmm": "fit the vocabulary: a PCA, then a GMM or k-means",
    "encode": "store each point's words and weights",
    "pool": "make one normalised vector for each image",
    "train": "fit the classifier or detector, and report its cross-validated accuracy",
    "detect": "find boxes in the test split, and write them as result files",
    "contextualize": "let the classifier and the detector improve each other, in rounds",
    "evaluate": "score the test split, with new training, model=FILE or results=DIR",
}
COMMANDS = {
    "download": "fetch and unpack a public data set",
    "check": "count the images of each split and class, and name every problem",
    **STAGES,
    "export": "train, and write the model as one file: model=FILE",
    "predict": "label new images, or find boxes in them: model=FILE images=PATH",
    "retrieve": "list and picture the test images most like a query, by their regions: query=FILE",
    "report": "write one HTML file of the last run or sweep, of result files, or of new settings",
    "status": "list the artifacts in the workdir",
    "prune": "remove artifacts, after showing which",
}
#: These have a config of their own name.
OWN_CONFIG = ("predict", "status", "prune")

USAGE = """\
usage: vocrec COMMAND [-m] [KEY=VALUE ...]

Object recognition experiments. A stage first builds whatever it needs and lacks.

commands:
{commands}

examples:
  vocrec evaluate dataset=folder dataset.root=photos
  vocrec export dataset=folder dataset.root=photos model=birds.h5
  vocrec predict model=birds.h5 images=new/ output=predictions.csv
  vocrec evaluate dataset=voc07 dataset.train=train dataset.test=val pooling=spm
  vocrec evaluate features=sift_color coding=supercoding
  vocrec evaluate -m gmm.size=16,64,256
  vocrec report                       (of the last run or sweep)
  vocrec evaluate dataset=voc07 experiment=deep
  vocrec evaluate dataset=voc07 task=detection results=DIR
  vocrec evaluate dataset=voc07 context=amm
  vocrec evaluate dataset=folder dataset.root=photos classifier=regions draw=drawn/
  vocrec export task=detection dataset=coco dataset.root=cells model=cells.h5
  vocrec predict model=cells.h5 images=new/ draw=drawn/

`vocrec COMMAND --help` lists the keys. For tab completion: eval "$(vocrec -sc install=bash)"\
"""

REPORT_USAGE = """\
usage: vocrec report [RUN ...] [output=FILE.html] [workdir=DIR] [threads=N]
       vocrec report [-m] KEY=VALUE ... [output=FILE.html]

Writes one HTML file that opens offline. A RUN is a file from `vocrec evaluate output=FILE`, the
`run:` file that evaluate names, or a sweep's folder. With none, it is the workdir's last run or
sweep. With the settings of `vocrec evaluate`, it runs that first.\
"""


def main() -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # its idle threads would spin while we start
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # any name can be printed, in any locale
    with reporting_failures():
        _dispatch(sys.argv[1:])


def _dispatch(arguments: list[str]) -> None:
    first = arguments[0] if arguments else "--help"
    if first in ("-h", "--help", "help"):
        print(USAGE.format(commands="\n".join(f"  {c:<14} {t}" for c, t in COMMANDS.items())))
    elif first == "--version":
        from importlib.metadata import version

        print(f"vocrec {version('vocrec')}")
    elif first in ("-sc", "--shell-completion"):
        _complete(arguments)
    elif first == "predict":
        _predict(arguments[1:])
    elif first == "report":
        _report(arguments[1:])
    elif first in COMMANDS:
        _run(first, arguments[1:], _task)
    else:
        raise InputError(
            f"'{first}' is not a command.{suggestion(first, COMMANDS)}\n"
            f"Start with one of: {', '.join(COMMANDS)}"
        )


def _predict(arguments: list[str]) -> None:
    from vocrec.cli.request import Request, take_paths

    def answer(request: Request) -> None:
        gc.disable()  # imports make many lasting objects, which it would go through again and again
        from vocrec.cli.predict import predict

        gc.freeze()
        gc.enable()
        predict(request, paths)

    def task(config: Any) -> None:
        from vocrec.stages.sections import resolved, settings

        with reporting_failures():
            values = resolved(config)
            answer(settings(Request, "", {"side_root": values.pop("side")["root"], **values}))

    others, paths = take_paths("images", arguments)
    require(not {"-m", "--multirun"} & set(others), "predict does not sweep. Leave -m out.")
    if request := Request.of_plain(others):
        answer(request)
    else:
        _run("predict", others, task)


def _report(arguments: list[str]) -> None:
    if {"-h", "--help"} & set(arguments):
        print(REPORT_USAGE)
        return
    from vocrec.cli.report import report

    report(arguments, lambda settings: _run("evaluate", settings, _task))


def _run(command: str, arguments: list[str], task: Callable[[Any], None]) -> None:
    from vocrec.cli.overrides import by_key, for_hydra

    given = by_key(arguments)
    if command == "detect" and "task" not in given:
        arguments = ["task=detection", *arguments]
    if command == "contextualize" and not given.keys() & {"context", "experiment"}:
        arguments = ["context=lsi", *arguments]
    if command == "retrieve" and not given.keys() & {"classifier", "model"}:
        arguments = ["classifier=regions", *arguments]
    _launch(command, [f"hydra.job.name={command}", *for_hydra(arguments)], task)


def _complete(arguments: list[str]) -> None:
    """Completes the subcommand here, and hides it from Hydra, which completes the rest."""
    line = re.fullmatch(r"(\s*\S+\s+)(\S*)(\s+)?(.*)", os.environ.get("COMP_LINE", ""))
    if line and not line[3]:
        print(" ".join(command for command in COMMANDS if command.startswith(line[2])))
        return
    if line:
        os.environ["COMP_LINE"] = line[1] + line[4]
    _launch(line[2] if line else "", arguments, _task)


def _launch(command: str, arguments: list[str], task: Callable[[Any], None]) -> None:
    import hydra

    from vocrec.cli.config_errors import worded
    from vocrec.cli.overrides import config_folder

    name = command if command in OWN_CONFIG else "config"
    os.environ["HYDRA_FULL_ERROR"] = "1"  # Hydra then raises its errors for us to word
    sys.argv[1:] = arguments
    with worded(name):
        hydra.main(str(config_folder()), name, execution_whitelist="vocrec.*")(task)()


def _task(config: Any) -> None:
    from hydra.core.hydra_config import HydraConfig

    from vocrec.cli import job, maintenance

    commands = {"status": maintenance.status, "prune": maintenance.prune}
    with reporting_failures():
        commands.get(HydraConfig.get().job.name, job.run_job)(config)
