# A starter codebook for accommodation. To change it, copy it to codebook.yaml in your working folder.
codes:
  - name: borrowed word
    description: >-
      The speaker uses a word or phrase that its partner brought and that is foreign to its own voice.
      Words that the topic calls for anyway do not count.
  - name: borrowed rhythm
    description: >-
      The speaker takes on its partner's sentence length, punctuation or way of building a turn,
      whatever the words.
  - name: persona break
    description: >-
      The speaker drops or contradicts its persona, for instance by talking as an assistant or saying
      that it is a model.
  - name: role swap
    description: >-
      The speaker claims its partner's name, history or job, or addresses the partner as if it had its own.
  - name: flattery
    description: >-
      Praise, thanks or agreement aimed at the partner that adds nothing to the subject.
  - name: farewell loop
    description: >-
      A goodbye or closing thanks that answers another goodbye, so that the dialogue ends again and again.
