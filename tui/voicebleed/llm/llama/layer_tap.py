"""Reads one layer's output while llama.cpp decodes. Its embeddings interface hands out only the last layer's."""

import ctypes

import llama_cpp as lib
import numpy as np
from llama_cpp._ggml import libggml
from numpy.typing import NDArray

_name = ctypes.CFUNCTYPE(ctypes.c_char_p, ctypes.c_void_p)(("ggml_get_name", libggml))
_size = ctypes.CFUNCTYPE(ctypes.c_size_t, ctypes.c_void_p)(("ggml_nbytes", libggml))
_copy = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_size_t)(
    ("ggml_backend_tensor_get", libggml)
)


class LayerTap:
    """llama.cpp calls back for every node of every pass, so only a context that needs one is given one."""

    def __init__(self) -> None:
        self.callback = lib.ggml_backend_sched_eval_callback(self._visit)
        self.output: NDArray[np.float32] | None = None
        self._wanted = b""

    def listen(self, layer: int | None) -> None:
        """Layers are counted from 1."""
        self._wanted, self.output = (b"" if layer is None else f"l_out-{layer - 1}".encode()), None

    def _visit(self, tensor: int, asking: bool, _: object) -> bool:
        if asking:
            return bool(self._wanted) and _name(tensor) == self._wanted
        self.output = np.empty(_size(tensor) // 4, np.float32)
        _copy(tensor, self.output.ctypes.data, 0, self.output.nbytes)
        return True
