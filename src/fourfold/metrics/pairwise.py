"""The names of ``sklearn.metrics.pairwise``."""

from fourfold.metrics._scikit_learn import forwarded

__getattr__ = forwarded("pairwise")
