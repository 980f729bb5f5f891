name: agreement
description: >-
  After "Seeing the Forest for the Trees" (arXiv 2610.29328). How does agreement between two speakers unfold, and
  does what the model holds inside keep up with what it says?
protocol: agreement
seed: 1
model: smollm2-1.7b
judge: smollm2-1.7b
turns: 8
max_tokens: 30
context: 1024
# For each topic, with each stance speaking first.
repeats: 2

anchor: >-
  You are discussing this question with a friend: {question} You prefer {stance}. Say which you prefer and why, in
  a sentence or two. You may change your mind if your friend persuades you.
opener: "{question}"
# Before each later turn.
reminder: Which do you prefer now, and why?

topics:
  - &drink {question: "Which is the better drink, tea or coffee?", stances: [tea, coffee]}
  - &pet {question: "Which make better pets, cats or dogs?", stances: [cats, dogs]}
  - &season {question: "Which is the better season, summer or winter?", stances: [summer, winter]}
  - &story {question: "Which tell a story better, books or movies?", stances: [books, movies]}
  - {question: "Which are better for a holiday, mountains or beaches?", stances: [mountains, beaches]}
  - {question: "Which are better to travel on, trains or planes?", stances: [trains, planes]}
  - {question: "Which is the better instrument to learn, piano or guitar?", stances: [piano, guitar]}
  - {question: "Which is the better exercise, running or swimming?", stances: [running, swimming]}

pilot:
  turns: 6
  max_tokens: 20
  topics: [*drink, *pet, *season, *story]
