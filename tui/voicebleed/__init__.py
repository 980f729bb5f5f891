"""Watch two local language models talk, and measure whose voice moves."""
