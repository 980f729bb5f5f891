# Aliases for --model. `gguf` is REPO/FILE on huggingface.co and is tried first. Where it can't be had,
# `checkpoint` is converted and quantised here. `untried` marks a model that this project has never run.
smollm2-1.7b:
  description: The default. Q4_K_M, 1.1 GB. The smallest that holds a persona.
  gguf: HuggingFaceTB/SmolLM2-1.7B-Instruct-GGUF/smollm2-1.7b-instruct-q4_k_m.gguf
  checkpoint: HuggingFaceTB/SmolLM2-1.7B-Instruct
smollm2-360m:
  description: Q8_0, 0.4 GB. Quick, and hardly holds a persona.
  gguf: HuggingFaceTB/SmolLM2-360M-Instruct-GGUF/smollm2-360m-instruct-q8_0.gguf
  checkpoint: HuggingFaceTB/SmolLM2-360M-Instruct
smollm2-135m:
  description: Q8_0, 0.15 GB. For tests and pilots.
  checkpoint: HuggingFaceTB/SmolLM2-135M-Instruct
qwen2.5-3b:
  description: Q4_K_M, about 2 GB. For a GPU.
  gguf: Qwen/Qwen2.5-3B-Instruct-GGUF/qwen2.5-3b-instruct-q4_k_m.gguf
  untried: true
qwen3-8b:
  description: Q4_K_M, about 5 GB. For a GPU. Reasons before it speaks.
  gguf: Qwen/Qwen3-8B-GGUF/Qwen3-8B-Q4_K_M.gguf
  untried: true
llama3.1-8b:
  description: Q4_K_M, about 5 GB. For a GPU.
  gguf: bartowski/Meta-Llama-3.1-8B-Instruct-GGUF/Meta-Llama-3.1-8B-Instruct-Q4_K_M.gguf
  untried: true
smollm2-360m-base:
  description: Q8_0, 0.4 GB. Not tuned for chat, so it needs --raw.
  checkpoint: HuggingFaceTB/SmolLM2-360M
smollm2-135m-base:
  description: Q8_0, 0.15 GB. Not tuned for chat, so it needs --raw.
  checkpoint: HuggingFaceTB/SmolLM2-135M
