# No system prompt at all: the model's own voice.
name: Bare
anchor: ""
