"""Where a model draws the line: choosing it, validating it, and what other lines would give."""
