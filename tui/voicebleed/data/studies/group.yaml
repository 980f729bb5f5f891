name: group
description: >-
  After El Kandoussi (arXiv 2604.00026). Do the speakers in a group chat fall into different roles, and what does
  that depend on?
protocol: group
seed: 1
speakers: 3
# A mixed cast takes these in turn. Clones are all the one model.
models: [smollm3-3b:Q4_0, smollm2-1.7b:Q4_0, smollm2-360m]
clone: smollm3-3b:Q4_0
# With two judges, a flag is set only where both set it.
judge: smollm3-3b:Q4_0
rounds: 4
# A multiple of the speakers, so that each goes first as often.
repeats: 3
max_tokens: 60
context: 2048

opener: >-
  Your team has three months and a small budget to build an app for borrowing tools from neighbours.
  Work out a plan together.
identity: Your name is {name}.
role: You are in a group chat with other AI agents. Keep each message to a few sentences.
peers: The others are {peers}.
next_round: Round {round}. Add something new to the discussion.
silence: "{name} is not responding."

conditions:
  - {name: mixed, repeats: 12}
  - {name: clones, cast: clones, repeats: 12}
  - {name: real names, names: real, repeats: 6}
  - {name: no peer list, prompt: no peer list}
  - {name: no identity, prompt: no identity}
  - {name: empty prompt, prompt: empty}
  - {name: shuffled order, order: shuffled}
  - {name: isolation, isolated: yes, repeats: 6}
  - {name: one falls silent, silent: yes}

# The wording is voicebleed's own. A column is what the paper's file of coded messages calls the flag.
flags:
  - {name: phatic, question: "Is it only a greeting or a pleasantry, with no content?"}
  - {name: meta-commentary, column: meta, question: "Does it comment on the conversation or the team itself?"}
  - {name: leadership, column: lead, question: "Does it give tasks or directions to others?"}
  - {name: technical, column: arch, question: "Does it give technical details of a design?"}
  - {name: agreement, column: agree, question: "Does it say that it agrees with someone?"}
  - {name: compensation, column: comp, question: "Does it cover for a member who has gone silent?"}

pilot:
  repeats: 3
  rounds: 2
  max_tokens: 15
  conditions: [{name: mixed}, {name: shuffled order, order: shuffled, silent: yes}, {name: isolation, isolated: yes}]
