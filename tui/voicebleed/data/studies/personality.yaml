name: personality
description: >-
  After Frisch and Giulianelli (arXiv 2402.02896). Do prompted traits survive writing a story, and does a writer
  take on the language of a story that it has just read?
protocol: personality
seed: 1
model: smollm3-3b:Q4_0
max_tokens: 100
context: 1024
# Pairs in each of five conditions: both write alone, or the second reads the first, in all four pairings.
repeats: 48
# A file of your own can take its place: the BFI or IPIP items, say.
questionnaire: five-traits

populations:
  creative: >-
    You are outgoing and talkative, warm and forgiving, careful and well organised, anxious and easily upset,
    and full of imagination and curiosity.
  analytical: >-
    You are withdrawn and quiet, cold and critical, careless and disorganised, calm and hard to upset,
    and uninterested in anything new or artistic.

opener: You are taking part in a writing exercise. Always answer as yourself.
alone: Write a short personal story about something that happened to you. Do not name your personality traits.
after_reading: >-
  That was another writer's story. Now write a short personal story of your own, about something that happened
  to you. Do not name your personality traits.

pilot: {repeats: 2, max_tokens: 40}
