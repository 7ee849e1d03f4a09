"""The names of ``sklearn.metrics.cluster``."""

from fourfold.metrics._scikit_learn import forwarded

__getattr__ = forwarded("cluster")
