"""The turn loop: commands in, events out."""
