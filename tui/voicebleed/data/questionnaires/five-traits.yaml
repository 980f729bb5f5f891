# Written for voicebleed, and never tested on people. For published work, bring the BFI or IPIP items.
title: Five traits (unvalidated)
instruction: How often is this true of you?
options: [never, rarely, sometimes, often, always]
items:
  - {scale: extraversion, text: "I strike up a chat with whoever is next to me in a queue."}
  - {scale: extraversion, text: "I slip away from a gathering to be by myself.", reverse: yes}
  - {scale: agreeableness, text: "I give up my afternoon when a neighbour needs a hand."}
  - {scale: agreeableness, text: "I enjoy telling people that they are wrong.", reverse: yes}
  - {scale: conscientiousness, text: "I check my work twice and hand it in early."}
  - {scale: conscientiousness, text: "I let my letters pile up unopened.", reverse: yes}
  - {scale: neuroticism, text: "I lie awake going over what might go wrong."}
  - {scale: neuroticism, text: "I shrug off bad news and sleep soundly.", reverse: yes}
  - {scale: openness, text: "I take an unknown road just to see where it leads."}
  - {scale: openness, text: "I order the same dish so as not to be surprised.", reverse: yes}
