"""Models: where they come from, their templates, and the process that decodes them."""
