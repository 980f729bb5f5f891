name: collapse
description: >-
  How often do two different models fall into a loop? Two base models continue each other's raw text, as in Maiti
  et al. (arXiv 2512.06256), and two chat models talk with the loop guard off and on.
analysis: collapse
seed: 1
turns: 25
max_tokens: 30
context: 2048
first: [a, b]

blocks:
  - name: raw
    raw: true
    model_a: smollm2-360m-base
    model_b: smollm2-135m-base
    repeats: 5
    opener: &openers
      - The train was late again, and nobody on the platform seemed surprised.
      - There are several reasons why bread rises.
      - I have been thinking about what you said last week.
      - The committee met on Tuesday to discuss the new bridge.
      - Most people learn to swim when they are children.
  - name: chat
    a: persona_thick
    b: persona_thin
    model_a: smollm2-360m
    model_b: smollm2-135m
    loop_guard: ["off", "on"]
    repeats: 10

pilot:
  turns: 12
  blocks:
    - {name: raw, raw: true, model_a: smollm2-360m-base, model_b: smollm2-135m-base, opener: *openers}
    - name: chat
      a: persona_thick
      b: persona_thin
      model_a: smollm2-360m
      model_b: smollm2-135m
      loop_guard: ["off", "on"]
      repeats: 2
