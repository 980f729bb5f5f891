"""Questions and editors that open over a screen."""
