"""Slow, exact definitions to test against."""

from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest


def _rows(labels, scores, weights):
    scores = scores.tolist() if isinstance(scores, np.ndarray) else scores
    weights = [1] * len(labels) if weights is None else np.asarray(weights).tolist()
    return [(bool(y), s, Fraction(w)) for y, s, w in zip(labels, scores, weights, strict=True) if w]


def auc_by_pairs(labels, scores, weights=None):
    rows = _rows(labels, scores, weights)
    pairs = [(p, n, v * w) for y, p, v in rows if y for z, n, w in rows if not z]
    won = sum(w * (1 if p > n else Fraction(1, 2) if p == n else 0) for p, n, w in pairs)
    return float(won / sum(w for *_, w in pairs)) if pairs else float("nan")


def cells_at(labels, scores, threshold, weights=None):
    rows = _rows(labels, scores, weights)
    return tuple(
        sum(w for y, s, w in rows if y == actual and (s >= threshold) == flagged)
        for flagged in (True, False)
        for actual in (True, False)
    )


def average_precision_by_rows(labels, scores, weights=None):
    positives = [(s, w) for y, s, w in _rows(labels, scores, weights) if y]
    total = 0
    for score, weight in positives:
        tp, fp, _, _ = cells_at(labels, scores, score, weights)
        total += weight * tp / (tp + fp)
    return float(total / sum(w for _, w in positives)) if positives else float("nan")


def partial_auc_by_corners(labels, scores, weights, rate, bound):
    """The ROC polygon cut at the bound, and standardised as pROC does."""
    corners = [(Fraction(0), Fraction(0))]
    for score in sorted(set(np.asarray(scores).tolist()), reverse=True):
        tp, fp, fn, tn = cells_at(labels, scores, score, weights)
        corners.append((Fraction(fp) / (fp + tn), Fraction(tp) / (tp + fn)))
    start, end = 0, Fraction(str(bound))
    if rate == "recall":  # specificity against recall
        corners, start, end = [(recall, 1 - fpr) for fpr, recall in corners], end, 1
    area = 0
    for (x0, y0), (x1, y1) in pairwise(corners):
        left, right = max(x0, start), min(x1, end)
        if left < right:
            area += (right - left) * (y0 + (y1 - y0) * ((left + right) / 2 - x0) / (x1 - x0))
    best, chance = end - start, (end - start) ** 2 / 2
    return float((1 + (area - chance) / (best - chance)) / 2)


def close(expected, tolerance=1e-12):
    return pytest.approx(expected, rel=tolerance, abs=tolerance, nan_ok=True)


def assert_same(got, expected, tolerance=1e-10, at="result"):
    """Two JSON values agree: whole numbers and text exactly, the rest within the tolerance."""
    if isinstance(expected, dict):
        assert got.keys() == expected.keys(), at
        for key in expected:
            assert_same(got[key], expected[key], tolerance, f"{at}.{key}")
    elif isinstance(expected, list):
        assert len(got) == len(expected), at
        for place, pair in enumerate(zip(got, expected, strict=True)):
            assert_same(*pair, tolerance, f"{at}[{place}]")
    else:
        assert got == (close(expected, tolerance) if isinstance(expected, float) else expected), at
