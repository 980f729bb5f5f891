"""A llama.cpp context: numbered sequences, and the tokens that each has in its cache."""

from collections.abc import Container, Sequence
from functools import cache
from typing import Any

import llama_cpp as lib
import numpy as np
from numpy.typing import NDArray

from voicebleed.llm.llama import backend
from voicebleed.llm.llama.checkpoints import Checkpoints
from voicebleed.llm.llama.layer_tap import LayerTap
from voicebleed.llm.llama.memory import GPU_BATCH, in_words
from voicebleed.llm.llama.model import DoesNotFit, Model
from voicebleed.llm.llama.threads import ThreadTuner
from voicebleed.record.errors import VoicebleedError
from voicebleed.record.text import shared_start


@cache
def _tuner() -> ThreadTuner:
    """One for the process, since its contexts take turns."""
    return ThreadTuner(backend.threads())


class Context:
    def __init__(self, model: Model, width: int, length: int, apart: bool = False) -> None:
        self.model, self.length = model, length
        self.cached: list[list[int]] = [[] for _ in range(width)]
        on_gpu = model.layers_offloaded > 0
        # In one shared buffer any sequences can be decoded in one pass, but a CPU pays for every cell in it.
        # With a buffer each, it pays for a sequence's own, but only neighbouring sequences share a pass.
        self.apart = apart and not on_gpu
        # A CPU gains nothing from longer steps, and short ones let it be interrupted and show progress.
        self.batch_size = max(width, GPU_BATCH if on_gpu else 128 if self.apart else 64)
        if not on_gpu and model.cache_bytes(width, length) > backend.free_memory(on_gpu=False):
            raise _refusal(model, width, length)
        params = lib.llama_context_default_params()
        params.n_ctx, params.n_seq_max = width * length, width
        params.n_batch = params.n_ubatch = self.batch_size
        # Left unset, room is kept for the logits of a whole batch: half a gigabyte with a large vocabulary.
        params.n_outputs_max = width
        params.n_threads = params.n_threads_batch = _tuner().most
        params.kv_unified = not self.apart
        # A CPU's flash attention is the slower kind, but in a shared buffer it skips other sequences' cells.
        self._flash = on_gpu or (width > 1 and not self.apart)
        if not on_gpu:
            params.flash_attn_type = getattr(
                lib, f"LLAMA_FLASH_ATTN_TYPE_{'ENABLED' if self._flash else 'DISABLED'}"
            )
            params.offload_kqv = params.op_offload = False
        self._tap = LayerTap()
        if model.tapped:
            params.cb_eval = self._tap.callback
        self.handle: Any = lib.llama_init_from_model(model.handle, params)
        if not self.handle:
            raise _refusal(model, width, length)
        self._keeps_hidden = False
        self._memory = lib.llama_get_memory(self.handle)
        self._checkpoints = [Checkpoints(self.handle, sequence) for sequence in range(width)]
        self._batch = lib.llama_batch_init(self.batch_size, 0, 1)

    def decode(self, feeds: Sequence[tuple[int, Sequence[int], bool]]) -> list[int]:
        """Feed (sequence, tokens, whether logits are wanted) as one batch; give each feed's last place in it."""
        batch, size, places = self._batch, 0, []
        for sequence, tokens, wanted in feeds:
            cached = self.cached[sequence]
            for token in tokens:
                batch.token[size], batch.pos[size], batch.logits[size] = token, len(cached), False
                batch.n_seq_id[size], batch.seq_id[size][0] = 1, sequence
                cached.append(token)
                size += 1
            batch.logits[size - 1] = wanted
            places.append(size - 1)
        batch.n_tokens = size
        threads = _tuner().threads()
        # Flash attention splits a lone token's sum among the threads, so there their number would change the words.
        lib.llama_set_n_threads(self.handle, _tuner().most if self._flash else threads, threads)
        if status := lib.llama_decode(self.handle, batch):
            raise VoicebleedError(
                f"llama.cpp could not decode (status {status}). {''.join(backend.errors)}".strip()
            )
        return places

    def logits(self, place: int) -> NDArray[np.float32]:
        return np.ctypeslib.as_array(
            lib.llama_get_logits_ith(self.handle, place), (self.model.vocabulary.size,)
        )

    def keep_hidden_states(self, keep: bool) -> None:
        """While it does, llama.cpp computes every token's output, so a batch may hold only one of each sequence."""
        if keep != self._keeps_hidden:
            lib.llama_set_embeddings(self.handle, keep)
            self._keeps_hidden = keep

    def hidden_state(self, place: int) -> NDArray[np.float32]:
        """The last layer's output after the final norm."""
        size = lib.llama_model_n_embd(self.model.handle)
        return np.ctypeslib.as_array(lib.llama_get_embeddings_ith(self.handle, place), (size,)).copy()

    def layer_output(self, sequence: int, token: int, layer: int) -> NDArray[np.float32]:
        """Feed one token in a pass of its own, since llama.cpp may reorder the rows of a batch."""
        self._tap.listen(layer)
        self.decode([(sequence, [token], True)])
        output = self._tap.output
        self._tap.listen(None)
        if output is None:
            raise VoicebleedError(
                f"llama.cpp gave no output for layer {layer} of {self.model.path.name}. Choose a model of another "
                "architecture."
            )
        return output

    def reusable(self, sequence: int, tokens: list[int]) -> int:
        """How many of these tokens would not have to be read, if they were to be the sequence."""
        return self._reachable(sequence, shared_start(self.cached[sequence], tokens))

    def checkpoint(self, sequence: int, keep: Container[int]) -> None:
        """Let a recurrent model's sequence be cut back to its present length, besides the lengths to keep."""
        self._checkpoints[sequence].save(len(self.cached[sequence]), keep)

    def truncate(self, sequence: int, length: int) -> None:
        """Keep a sequence's first tokens, or as many of them as the model can go back to."""
        cached = self.cached[sequence]
        if length >= len(cached):
            return
        length = self._reachable(sequence, length)
        if self.model.recurrent:
            self._checkpoints[sequence].restore(length)
        if not lib.llama_memory_seq_rm(self._memory, sequence, length, -1):
            self._checkpoints[sequence].restore(length := 0)
            lib.llama_memory_seq_rm(self._memory, sequence, -1, -1)
        del cached[length:]

    def share(self, source: int, target: int, length: int) -> None:
        self.truncate(target, 0)
        # Copying only a part from one buffer to another aborts.
        lib.llama_memory_seq_cp(self._memory, source, target, -1, -1)
        self.cached[target] = list(self.cached[source])
        self._checkpoints[target].adopt(self._checkpoints[source])
        self.truncate(target, length)

    def close(self) -> None:
        lib.llama_batch_free(self._batch)
        lib.llama_free(self.handle)

    def _reachable(self, sequence: int, length: int) -> int:
        if self.model.recurrent and length < len(self.cached[sequence]):
            return self._checkpoints[sequence].latest(length)
        return length


def _refusal(model: Model, width: int, length: int) -> DoesNotFit:
    on_gpu = model.layers_offloaded > 0
    needed = model.cache_bytes(width, length)
    what = "A context" if width == 1 else f"{width} contexts"
    whose = "the GPU's" if on_gpu else "main"
    return DoesNotFit(
        f"{what} of {length:,} tokens for {model.path.name} can't be made: the cache takes {in_words(needed)}, "
        f"besides working memory, and {in_words(backend.free_memory(on_gpu))} of "
        f"{whose} memory is free. Lower --context"
        f"{' or --gpu-layers,' if on_gpu else ''} or choose a smaller model."
    )
