"""Text in, numbers out. Nothing here opens a file or starts a thread."""
