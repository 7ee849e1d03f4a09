"""Nine long names, 40 groups, months and 0.2% positives, and how a page of them is measured."""

import numpy as np

import fourfold as ff

A4_WIDTH = 186 / 25.4 * 96  # in pixels, within the margins
EIGHT_POINTS = 8 / 72 * 96

# The cells that reach past their card or hold more than they show.
CLIPPED = """() => [...document.querySelectorAll(".figures :is(th, td)")].filter((cell) => {
  const card = cell.closest(".card").getBoundingClientRect();
  const isOutside = cell.getBoundingClientRect().right > card.right + 1;
  return isOutside || cell.scrollWidth > cell.clientWidth + 1;
}).map((cell) => cell.textContent)"""
SMALLEST_TEXT = """() => Math.min(...[...document.querySelectorAll("main *")]
  .filter((one) => one.checkVisibility() && [...one.childNodes].some((n) => n.nodeValue?.trim()))
  .map((one) => parseFloat(getComputedStyle(one).fontSize) * one.currentCSSZoom))"""
MISFITS = f"""all => all.filter((plot) => plot.querySelector("svg").clientWidth !== plot.clientWidth
  || plot.getBoundingClientRect().right
  > document.body.getBoundingClientRect().left + {A4_WIDTH} + 1).length"""
NAMES = [f"gradient_boosting_2024_tuned_depth{i}_features_v3_calibrated_a" for i in range(9)]


def save_report(folder, **options):
    random = np.random.default_rng(0)
    y, site = random.random(20_000) < 0.002, random.integers(0, 40, 20_000)
    shifts = ((1.5 + i / 8) * y + (site < 9) for i in range(9))
    scores = [1 / (1 + np.exp(7 - 2 * (random.normal(size=len(y)) + s))) for s in shifts]
    by = {
        "site": [f"Branch office {number:02} of the northern sales region" for number in site],
        "month": np.datetime64("2026-01") + np.arange(len(y)) % 3,
    }
    result = ff.evaluate(y, dict(zip(NAMES, scores, strict=True)), by=by, **options)
    return result.save(folder / "report.html")
