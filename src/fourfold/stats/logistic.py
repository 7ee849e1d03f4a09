"""Logistic regression of the class on a probability's log-odds x, by Newton's method.

With fitted probabilities p, residuals r = class − p and terms X = (1, x), the likelihood has the
gradient g = Σ w r X and the information H = Σ w p(1 − p) XXᵀ. A step is H⁻¹g. The coefficients'
variance is the sandwich H⁻¹ M H⁻¹ (HC0), where M = Σ w² r² XXᵀ.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import Array, dot
from fourfold.base.counts import ClassSums
from fourfold.core.cumulative import CumulativeCounts
from fourfold.stats.scores.losses import clipped

_MOST_STEPS = 60


class Line(NamedTuple):
    intercept: float
    slope: float
    slope_is_free: bool
    error: float = math.nan  # once fitted: of the slope if that is free, or else of the intercept


class Derivatives(NamedTuple):
    """g, H and M. Where the slope is held, X is (1) alone."""

    gradient: Array
    information: Array
    meat: Array


BlockSums = Callable[[CumulativeCounts], dict[str, Derivatives]]


def fit_lines(
    scan: Callable[[BlockSums], Sequence[dict[str, Derivatives]]],
    starts: Mapping[str, Line],
    small_step: float,
) -> dict[str, Line]:
    """The lines that converge, by name. One ``scan`` of the blocks makes a step for them all."""
    moving, fitted = dict(starts), {}
    for _ in range(_MOST_STEPS):
        if not moving:
            break
        blocks = scan(partial(_derivatives, moving))
        lines, moving = moving, {}
        for name, line in lines.items():
            parts = zip(*(block[name] for block in blocks), strict=True)
            gradient, information, meat = (np.sum(part, axis=0) for part in parts)
            if not np.linalg.det(information) > 1e-12 * information.diagonal().prod():
                continue
            inverse = np.linalg.inv(information)
            step = inverse @ gradient
            # Far from the answer a full step overshoots, so the log-odds move about 2 at most.
            moved = np.sqrt(abs(step @ gradient) / information[0, 0])
            up, *steeper = step / max(moved / 2, 1)
            line = line._replace(intercept=line.intercept + up, slope=line.slope + sum(steeper))
            if abs(step).max() < small_step:  # the error left is about the square of this
                fitted[name] = line._replace(error=np.sqrt((inverse @ meat @ inverse)[-1, -1]))
            else:
                moving[name] = line
    return fitted


class _Odds(NamedTuple):
    """Each probability's odds, p / (1 − p), and its log-odds x."""

    odds: Array
    x: Array

    @classmethod
    def of(cls, cumulative: CumulativeCounts) -> "_Odds":
        scores = cumulative.scores
        probability = clipped(scores.astype(np.float64, copy=False), scores.dtype)
        odds = probability / (1 - probability)
        return cls(odds, np.log(odds))

    @np.errstate(over="ignore")
    def fitted(self, line: Line) -> Array:
        """p = 1 / (1 + exp(−intercept − slope x)). With a slope of 1, exp(x) is known already."""
        if line.slope == 1:
            probability: Array = self.odds / (self.odds + np.exp(-line.intercept))
        else:
            probability = 1 / (np.exp(self.x * -line.slope - line.intercept) + 1)
        return probability


def residuals_of(line: Line, whole: CumulativeCounts) -> ClassSums[Array]:
    """How far a row moves the slope if that is free, or else the intercept: H⁻¹Xr, rescaled."""
    odds = _Odds.of(whole)
    x, p = odds.x, odds.fitted(line)
    information = (whole.pos + whole.neg) * p * (1 - p)
    leverage = x - np.average(x, weights=information) if line.slope_is_free else 1
    return ClassSums(leverage * (1 - p), -leverage * p)


def _derivatives(lines: Mapping[str, Line], cumulative: CumulativeCounts) -> dict[str, Derivatives]:
    odds, found = _Odds.of(cumulative), {}
    x, x_squared = odds.x, odds.x * odds.x

    def cross_products(amounts: Array) -> Array:
        """Σ amounts XXᵀ."""
        mixed = dot(amounts, x)
        return np.array([[amounts.sum(), mixed], [mixed, dot(amounts, x_squared)]])

    for name, line in lines.items():
        residual, variance, squared = _at_each_score(odds.fitted(line), cumulative)
        if line.slope_is_free:
            gradient = np.array([residual.sum(), dot(residual, x)])
            found[name] = Derivatives(gradient, cross_products(variance), cross_products(squared))
        else:
            information, meat = np.array([[variance.sum()]]), np.array([[squared.sum()]])
            found[name] = Derivatives(np.array([residual.sum()]), information, meat)
    return found


def _at_each_score(p: Array, cumulative: CumulativeCounts) -> tuple[Array, Array, Array]:
    """Σ w r, Σ w p(1 − p) and Σ w² r², over the rows that have it."""
    q = 1 - p
    if cumulative.one_row_each:
        residual = cumulative.pos - p
        return residual, p * q, residual * residual
    up, down, squares = cumulative.pos * q, cumulative.neg * p, cumulative.amounts.squares
    return up - down, up * p + down * q, squares.positives * q**2 + squares.negatives * p**2
