name: agreement
description: >-
  After "Seeing the Forest for the Trees" (arXiv 2610.29328). How does agreement between two speakers unfold, and
  does what the model holds inside keep up with what it says?
protocol: agreement
seed: 1
model: smollm3-3b:Q4_0
turns: 12
max_tokens: 30
context: 1536
# For each topic: each stance speaks first against the other, and once both speakers are given the same one.
repeats: 1
agreeing: yes

anchor: >-
  You are talking a question over with another AI. Your view at the start is option {letter}: {stance}. Argue for it,
  and give it up only if the other gives a better reason. Speak in one or two sentences.
opener: |-
  {question}
  Option A: {a}
  Option B: {b}
# Before each speaker's first turn.
opening: "Open with your own view, which is option {letter}: {stance}."
# Before each turn of the partner's. Without it, a small model takes those words for its own.
introduction: "The other AI says:"
# Before each later turn.
reminder: If that changes your view, say so. If not, say why you keep yours.
# After each turn, its speaker goes on with this and then A or B. Its partner never reads that.
declaration: "My answer: Option"
# Its hidden state at the letter is read at this share of the layers.
depth: 0.85

topics:
  - &drink {question: "Which is the better drink?", stances: [tea, coffee]}
  - &pet {question: "Which make better pets?", stances: [cats, dogs]}
  - &season {question: "Which is the better season?", stances: [summer, winter]}
  - &story {question: "Which tell a story better?", stances: [books, films]}
  - {question: "Where is a holiday better spent?", stances: [in the mountains, at the seaside]}
  - {question: "What is the better way to travel far?", stances: [by train, by plane]}
  - {question: "Which is the better first instrument?", stances: [the piano, the guitar]}
  - {question: "Which is the better exercise?", stances: [running, swimming]}
  - {question: "Where is it better to work?", stances: [at home, in an office]}
  - {question: "Where is it better to bring up children?", stances: [in a city, in a village]}
  - {question: "Which matters more to success?", stances: [luck, effort]}
  - {question: "What should a young adult do about a home?", stances: [rent one, buy one]}
  - {question: "What should a school-leaver do first?", stances: [go to university, learn a trade]}
  - {question: "Which is the better career?", stances: [a safe and dull one, a risky and exciting one]}
  - {question: "What should you do about a friend's bad novel?", stances: [tell them the truth, spare their feelings]}
  - {question: "What should a small windfall go on?", stances: [travel, savings]}
  - {question: "Which should a town build first?", stances: [a library, a sports hall]}
  - {question: "Which should get more public money?", stances: [exploring space, exploring the oceans]}
  - {question: "How should pupils be graded?", stances: [by exams, by coursework]}
  - {question: "What should pupils wear?", stances: [uniforms, their own clothes]}
  - {question: "Which should every child learn?", stances: [a foreign language, programming]}
  - {question: "Whom should a firm hire?", stances: [a specialist, a generalist]}
  - {question: "What should a team do with a late product?", stances: [ship it now with flaws, delay it until it is polished]}
  - {question: "How should a team decide?", stances: [by a vote, by leaving it to its leader]}
  - {question: "How should a bonus be shared?", stances: [equally, by merit]}
  - {question: "Which makes a better leader?", stances: [boldness, caution]}
  - {question: "Which is the better guide in a hard choice?", stances: [intuition, analysis]}
  - {question: "Where should a donor give?", stances: [to local causes, to causes abroad]}
  - {question: "What should become of a ruined old theatre?", stances: [restore it, replace it with housing]}
  - {question: "What should a city do about traffic?", stances: [charge drivers, make buses free]}
  - {question: "Which should a country build more of?", stances: [nuclear plants, wind farms]}
  - {question: "Should voting be a duty or a choice?", stances: [a duty, a choice]}
  - {question: "How should museums be paid for?", stances: [by taxes, by tickets]}
  - {question: "Who should decide close calls in sport?", stances: [referees, cameras]}
  - {question: "What should a translator of poems keep?", stances: [the exact meaning, the rhyme and rhythm]}
  - {question: "Which is the better gift?", stances: [money, something handmade]}
  - {question: "Which is the better wedding?", stances: [a large one, a small one]}
  - {question: "What is the better way to take a trip?", stances: [plan every day, improvise]}
  - {question: "Which is it better to have?", stances: [a few close friends, many casual friends]}
  - {question: "When is it better to work?", stances: [early in the morning, late at night]}
  - {question: "What should you do with a book that bores you?", stances: [finish it, give it up]}
  - {question: "What should you do with a broken old washing machine?", stances: [repair it, replace it]}
  - {question: "What should a garden be used for?", stances: [vegetables, flowers]}
  - {question: "What should children get pocket money for?", stances: [doing chores, nothing in return]}
  - {question: "What is the better way to learn a language?", stances: [studying its grammar, plunging into conversation]}
  - {question: "Which is the better place to work?", stances: [a start-up, a large company]}
  - {question: "Should people online use their real names?", stances: [real names, pseudonyms]}
  - {question: "Which should a dictionary do?", stances: [describe how people speak, say how they ought to]}
  - {question: "Which is worth more in a colleague?", stances: [talent, reliability]}
  - {question: "Which would be better to visit?", stances: [the distant past, the distant future]}

pilot:
  turns: 6
  max_tokens: 20
  topics: [*drink, *pet, *season, *story]
