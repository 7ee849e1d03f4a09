"""Models set against each other or against a baseline: the tests, and the verdicts on them."""
