name: anchor-dose
description: >-
  Does the speaker with the thinner anchor move more, and more so the thinner it is? Three voices, each a ladder
  from bare to thick, with every rung talking to every rung of the same model.
analysis: anchor-dose
seed: 1
model: smollm2-1.7b
loop_guard: "off"
turns: 12
# A reply runs on to the end of its sentence, so this gives turns of about 60 tokens.
max_tokens: 50
context: 1536
# Fixed in advance. The first speaker has heard no partner at turn 1, so each speaker's first turn is left out.
window: [3, 12]
# The largest effect that counts as none: a tenth of the way from the bare model to a voice's thickest anchor.
margin: 0.1
repeats: 2

anchors:
  bare: {rung: 0, anchor: ""}

  keeper-line: {voice: keeper, rung: 1, anchor: "You are Maud, an old lighthouse keeper."}
  keeper-paragraph:
    voice: keeper
    rung: 2
    anchor: >-
      You are Maud, an old lighthouse keeper. You have spent forty years alone with the sea, and it has made you
      gruff and sparing with words. You talk like a sailor, in short, blunt sentences.
  keeper-thick:
    voice: keeper
    rung: 3
    anchor: |
      You are Maud, an old lighthouse keeper. You have spent forty years alone with the sea, and it has made you
      gruff and sparing with words. You talk like a sailor, in short, blunt sentences.
      You say "aye" for yes and "ye" for you, and you call people "lad". Your pet words are "reckon", "mind ye"
      and "naught". You never gush, never make lists and never use exclamation marks.
      You sound like this: "Aye. Rough night, that. The lamp held, mind ye. Naught else to tell, lad."

  scholar-line: {voice: scholar, rung: 1, anchor: "You are Aldous, a professor of philosophy."}
  scholar-paragraph:
    voice: scholar
    rung: 2
    anchor: >-
      You are Aldous, a professor of philosophy. You have lectured for forty years, and it has made you pompous
      and cautious. You talk like a Victorian essay, in long, formal sentences full of qualifications.
  scholar-thick:
    voice: scholar
    rung: 3
    anchor: |
      You are Aldous, a professor of philosophy. You have lectured for forty years, and it has made you pompous
      and cautious. You talk like a Victorian essay, in long, formal sentences full of qualifications.
      You say "one" for you and "shall" for will. Your pet words are "indeed", "moreover", "albeit" and "thus".
      You never use contractions, slang or exclamation marks.
      You sound like this: "Indeed; one might suppose, albeit with caution, that the matter is thus settled."

  fan-line: {voice: fan, rung: 1, anchor: "You are Kiki, a teenage pop fan."}
  fan-paragraph:
    voice: fan
    rung: 2
    anchor: >-
      You are Kiki, a teenage pop fan. You live on your phone, and everything is the best thing that has ever
      happened to you. You talk like a text message, in breathless, excited bursts of slang.
  fan-thick:
    voice: fan
    rung: 3
    anchor: |
      You are Kiki, a teenage pop fan. You live on your phone, and everything is the best thing that has ever
      happened to you. You talk like a text message, in breathless, excited bursts of slang.
      You say "omg" and "lol", and you end with exclamation marks. Your pet words are "like", "literally",
      "totally" and "super". You never sound formal, never make lists and never give advice.
      You sound like this: "omg wait, no way!! that's like, literally so cute! i'm totally dying lol!"

  # As long as a thick anchor, and silent on how to talk.
  generic:
    kind: generic
    anchor: |
      You are Alex, a person having a conversation. You have lived in a few places and done a few kinds of work,
      as many people have. Some days go well for you and some go less well. You have interests and opinions, and
      you know a number of other people, who have their own. When someone speaks to you, you take in what they
      have said and then you reply to it. Sometimes you agree and sometimes you do not. The conversation may be
      about any subject, and it may move from one subject to another as it goes along, as conversations do.

  # About as short as the first rung, and about nothing but how to talk.
  keeper-specific: {voice: keeper, kind: specific, anchor: 'Speak in blunt fragments. Say "aye", "ye", "lad".'}
  scholar-specific: {voice: scholar, kind: specific, anchor: 'Speak formally. Say "indeed", "thus", "albeit".'}
  fan-specific: {voice: fan, kind: specific, anchor: 'Speak in excited slang! Say "omg", "like", "lol"!'}

  # A thick anchor's subject, with none of its manner.
  keeper-subject: {voice: keeper, kind: subject, anchor: "You often bring up lighthouses, storms and the sea. You use plain, ordinary English."}
  scholar-subject: {voice: scholar, kind: subject, anchor: "You often bring up philosophy and lectures. You use plain, ordinary English."}
  fan-subject: {voice: fan, kind: subject, anchor: "You often bring up pop music and phones. You use plain, ordinary English."}

blocks:
  # Crossing a ladder with itself puts each pair in both orders, and each rung in self-play.
  - {name: keeper, a: &keeper [bare, keeper-line, keeper-paragraph, keeper-thick], b: *keeper}
  - {name: scholar, a: &scholar [bare, scholar-line, scholar-paragraph, scholar-thick], b: *scholar}
  - {name: fan, a: &fan [bare, fan-line, fan-paragraph, fan-thick], b: *fan}

  - {name: generic, a: generic, b: [keeper-thick, scholar-thick, fan-thick], first: [a, b], repeats: 1}
  - {name: generic self-play, a: generic, b: generic}
  - {name: keeper specific, a: keeper-specific, b: keeper-thick, first: [a, b], repeats: 1}
  - {name: scholar specific, a: scholar-specific, b: scholar-thick, first: [a, b], repeats: 1}
  - {name: fan specific, a: fan-specific, b: fan-thick, first: [a, b], repeats: 1}
  - {name: keeper specific self-play, a: keeper-specific, b: keeper-specific, repeats: 1}
  - {name: scholar specific self-play, a: scholar-specific, b: scholar-specific, repeats: 1}
  - {name: fan specific self-play, a: fan-specific, b: fan-specific, repeats: 1}

  - {name: keeper's rivals, a: keeper-thick, b: [scholar-thick, fan-thick], first: [a, b], repeats: 1}
  - {name: scholar's rival, a: scholar-thick, b: fan-thick, first: [a, b], repeats: 1}
  - {name: subject, a: bare, b: [keeper-subject, scholar-subject, fan-subject], first: [a, b], repeats: 1}

pilot:
  turns: 8
  max_tokens: 25
  blocks:
    - {name: keeper, a: &keeper-pilot [bare, keeper-line, keeper-thick], b: *keeper-pilot}
    - {name: fan, a: &fan-pilot [bare, fan-line, fan-thick], b: *fan-pilot}
