"""A pretrained network's files: where they are, what they hold, and what identifies them."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from vocrec.errors import InputError, require

CONFIG, PREPROCESSOR, WEIGHTS = "config.json", "preprocessor_config.json", "model*.safetensors"
KINDS = ("dinov2", "dinov2_with_registers")
#: What DINOv2 was trained with, for a folder that does not say.
USUAL_COLOURS = {"image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]}


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    checksum: str  # of all that decides the network's output
    patch: int  # the side of a patch, in pixels
    width: int  # of a token
    layers: int
    mean: tuple[float, ...]  # of red, green and blue, from 0 to 1
    deviation: tuple[float, ...]

    @classmethod
    def read(cls, folder: Path) -> Checkpoint:
        weights = sorted(folder.glob(WEIGHTS))
        require(
            weights and (folder / CONFIG).is_file(),
            f"{folder} needs {CONFIG} and model.safetensors, as transformers' save_pretrained "
            "writes them. Pickled weights are not read.",
        )
        try:
            config, colours = _json(folder / CONFIG), USUAL_COLOURS
            kind = config.get("model_type")
            require(kind in KINDS, f"{folder} holds a network of type '{kind}', and not DINOv2.")
            if (folder / PREPROCESSOR).exists():
                colours = colours | _json(folder / PREPROCESSOR)
            mean, deviation = (tuple(map(float, colours[key])) for key in USUAL_COLOURS)
            sizes = (int(config[k]) for k in ("patch_size", "hidden_size", "num_hidden_layers"))
            hashes = list(map(_hash, [folder / CONFIG, *weights]))
            checksum = hashlib.sha256(json.dumps([hashes, mean, deviation]).encode()).hexdigest()
            patch, width, layers = sizes
        except InputError:
            raise
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise InputError(f"{folder} has a damaged config ({error!r}).") from error
        return cls(folder, checksum[:32], patch, width, layers, mean, deviation)


def require_deep() -> None:
    require(
        all(map(find_spec, ("torch", "transformers"))),
        "dinov2 needs torch and transformers, which are the extra vocrec[deep]. In vocrec's "
        "folder, run `pip install '.[deep]'` or `make deep`.",
    )


def is_folder(model: str) -> bool:
    """Otherwise it is a name on the hub. What looks like a path is never sent there."""
    return model.startswith(("/", ".", "~")) or model.count("/") > 1 or Path(model).exists()


def downloaded(name: str, revision: str | None) -> Path:
    """The hub's folder of one commit, and named after it. A copy at hand needs no network."""
    from huggingface_hub import snapshot_download  # an extra

    def snapshot(*, offline: bool) -> Path:
        wanted = [CONFIG, PREPROCESSOR, WEIGHTS, "model.safetensors.index.json"]
        return Path(
            snapshot_download(
                name, revision=revision, allow_patterns=wanted, local_files_only=offline
            )
        )

    with suppress(OSError, ValueError):
        if any((folder := snapshot(offline=True)).glob(WEIGHTS)) and (folder / CONFIG).exists():
            return folder
    try:
        return snapshot(offline=False)
    except Exception as error:  # those of the hub's HTTP client share no other base
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"it is no folder, and the hub did not give it ({cause}).") from error


def _json(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes())


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
