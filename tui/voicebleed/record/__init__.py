"""What is stored: personas, settings, events, the run they fold into, and their files."""
