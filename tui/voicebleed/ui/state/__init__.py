"""What a screen shows, and the threads that fill it in. Nothing here draws."""
