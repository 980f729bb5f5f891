"""One copy of a model's weights, loaded by llama.cpp with its layers where they were planned."""

import ctypes
import functools
import os
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import llama_cpp as lib

from voicebleed.llm.llama import backend
from voicebleed.llm.llama.footprint import read_footprint
from voicebleed.llm.llama.memory import Footprint, in_words
from voicebleed.llm.llama.template import ChatTemplate, template_of
from voicebleed.llm.llama.vocabulary import Vocabulary
from voicebleed.llm.models.gguf_file import parts, size
from voicebleed.record.errors import VoicebleedError


class DoesNotFit(VoicebleedError):
    """Memory ran out, so fewer layers on the GPU or a narrower batch may do."""


def offloaded_layers(log: Iterable[str]) -> int:
    """As llama.cpp reports it. A CPU build takes any request for layers, and reports none."""
    found = re.search(r"offloaded (\d+)/\d+ layers to GPU", "".join(log))
    return int(found.group(1)) if found else 0


def footprint_of(path: Path) -> Footprint:
    backend.start()
    backend.errors.clear()
    if (footprint := read_footprint(parts(path))) is None:
        raise _load_failure(path)
    return footprint


class Model:
    """`split` deals the `gpu_layers` to `backend.gpus()`. Without it, llama.cpp does, by their free memory."""

    def __init__(
        self,
        path: Path,
        gpu_layers: int,
        report: Callable[[float], None] = lambda _: None,
        split: Sequence[int] = (),
    ) -> None:
        self.path, self.footprint = path, footprint_of(path)
        weights, free = size(path), backend.free_memory(on_gpu=False)
        if gpu_layers == 0 and weights > free:
            raise DoesNotFit(
                f"{path.name} needs {in_words(weights)} of memory and {in_words(free)} is free. "
                "Choose a smaller model or quantisation."
            )
        gpus = backend.gpus() if gpu_layers else []
        shares = split or [gpu.free for gpu in gpus]
        self._gpus = [gpu for gpu, share in zip(gpus, shares, strict=False) if share]
        # llama.cpp keeps both pointers, and would give working memory to any card that is named.
        self._devices = (ctypes.c_void_p * (len(self._gpus) + 1))(*(gpu.handle for gpu in self._gpus))
        self._shares = (ctypes.c_float * lib.llama_max_devices())(*filter(None, shares))
        params = lib.llama_model_default_params()
        params.n_gpu_layers, params.tensor_split = gpu_layers, self._shares
        params.devices = ctypes.addressof(self._devices)
        if gpu_layers == 0:
            # On a CPU llama.cpp repacks the weights, and a mapped file would stay resident as a second copy.
            params.load_mode = lib.LLAMA_LOAD_MODE_NONE
            # A CUDA build would otherwise prefer pinned memory to repacking.
            params.no_host = True
        elif gpu_layers < len(self.footprint.layers) and any(gpu.shares_main_memory for gpu in self._gpus):
            # Metal would take a mapped file from its first offloaded tensor to its last, which is nearly all of it.
            params.load_mode = lib.LLAMA_LOAD_MODE_NONE

        def carry_on(share: float, _: Any) -> bool:
            report(share)
            return True

        params.progress_callback = lib.llama_progress_callback(carry_on)
        backend.log.clear()
        backend.errors.clear()
        self.handle: Any = lib.llama_model_load_from_file(os.fsencode(path), params)
        if not self.handle:
            raise _load_failure(path)
        # Whether its contexts must be able to read any layer.
        self.tapped = False
        self.layers = len(self.footprint.layers)
        self.layers_offloaded = offloaded_layers(backend.log) if self._gpus else 0
        self.trained_context: int = lib.llama_model_n_ctx_train(self.handle)
        if _setting(self.handle, "attention.causal") == "false" or _setting(
            self.handle, "pooling_type"
        ) not in ("", "0"):
            raise VoicebleedError(
                f"{path.name} is an embedding model, which can't talk. Choose a chat model."
            )
        self.vocabulary = Vocabulary(self.handle)
        # These keep a running state in place of a cache, so part of a sequence can't be removed or shared.
        self.recurrent = bool(
            lib.llama_model_is_recurrent(self.handle) or lib.llama_model_is_hybrid(self.handle)
        )

    @functools.cached_property
    def template(self) -> ChatTemplate:
        return template_of(self.vocabulary, self.path.name)

    @property
    def device(self) -> str:
        gpus = self._gpus if self.layers_offloaded else []
        return f"{gpus[0].back_end} ({', '.join(gpu.description for gpu in gpus)})" if gpus else "CPU"

    def cache_bytes(self, width: int, length: int) -> int:
        return self.footprint.cache(width, length)

    def close(self) -> None:
        lib.llama_model_free(self.handle)


def _setting(handle: Any, name: str) -> str:
    def metadata(key: str) -> str:
        buffer = ctypes.create_string_buffer(256)
        lib.llama_model_meta_val_str(handle, key.encode(), buffer, len(buffer))
        return buffer.value.decode(errors="replace")

    return metadata(f"{metadata('general.architecture')}.{name}")


def _load_failure(path: Path) -> VoicebleedError:
    said = "".join(backend.errors).strip()
    cause = (
        said.partition("\n")[0].split(": ", 1)[-1].removeprefix("error loading model: ") or "no reason given"
    )
    if re.search(r"alloc|out of memory", said, re.IGNORECASE):
        return DoesNotFit(
            f"{path.name} does not fit in memory ({cause}). Choose a smaller model or quantisation."
        )
    if re.search(r"file bounds|failed to read|end of file", said):
        return VoicebleedError(f"{path} is truncated or damaged ({cause}). Download it again.")
    return VoicebleedError(f"llama.cpp can't load {path}: {cause}.")
