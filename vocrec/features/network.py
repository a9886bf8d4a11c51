"""Runs a pretrained network. This is the only module that imports torch."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from safetensors import SafetensorError
from transformers import AutoModel
from transformers.utils import logging

from vocrec.arrays import ByteArray, FloatArray
from vocrec.errors import InputError, require, some
from vocrec.features.checkpoint import Checkpoint


class Network:
    """Threads may share it. Each image has one, so that their number changes no result."""

    def __init__(self, checkpoint: Checkpoint, device: str) -> None:
        self._checkpoint, self._threads = checkpoint, torch.get_num_threads()
        self._device, self._model = _device(device), _load(checkpoint)
        self._model.to(self._device)

    def __call__(self, pixels: ByteArray) -> FloatArray:
        """The last layer's tokens, after its norm: the class's first, and the patches' last."""
        colours = (pixels / 255 - self._checkpoint.mean) / self._checkpoint.deviation
        batch = torch.from_numpy(colours.astype(np.float32)).permute(2, 0, 1)[None]
        torch.get_num_threads()  # a new thread takes its default now, and not over ours
        torch.set_num_threads(1)
        try:
            with torch.inference_mode():
                return self._model(batch.to(self._device)).last_hidden_state[0].cpu().numpy()
        finally:
            torch.set_num_threads(self._threads)


def _device(name: str) -> torch.device:
    gpu = torch.accelerator.current_accelerator(check_available=True)
    if name == "auto":
        return gpu or torch.device("cpu")
    gpus = [f"{gpu.type}:{k}" for k in range(torch.accelerator.device_count())] if gpu else []
    known = ["auto", "cpu", *([gpu.type] if gpu else []), *gpus]
    require(name in known, f"torch finds no device '{name}' here. Choose from: {', '.join(known)}")
    return torch.device(name)


def _load(checkpoint: Checkpoint) -> torch.nn.Module:
    try:
        with _quietly():
            model, report = AutoModel.from_pretrained(
                checkpoint.folder,
                dtype=torch.float32,
                attn_implementation="sdpa",
                use_safetensors=True,
                trust_remote_code=False,
                output_loading_info=True,
            )
    except (OSError, RuntimeError, ValueError, SafetensorError) as error:
        raise InputError(f"the network in {checkpoint.folder} is damaged: {error}") from error
    missing = sorted(report["missing_keys"])  # which transformers would fill at random
    require(not missing, f"the network in {checkpoint.folder} lacks weights: {some(missing)}")
    return model


@contextmanager
def _quietly() -> Iterator[None]:
    level, has_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if has_bars:
            logging.enable_progress_bar()
