"""The metrics that need scores. Each is one object, and ``metric.py`` says what it must give."""
