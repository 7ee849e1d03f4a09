"""Telling the files that Fourfold wrote from the user's own, by their content."""

import re
from pathlib import Path

_BYTES_JUDGED = 16_384
# Each is matched from the start of the file.
_OUTPUTS = {
    "result": rb'\{\s*"schema": ?\d+,\s*"data": ?\{\s*"rows":',
    "report": rb'<!doctype html>.*<meta name="generator" content="Fourfold ',
    "threshold table": rb"(\xef\xbb\xbf)?model,rule,threshold,tp,",
}
# The confusion matrix. A cell of a data file could quote it, so the name must end in .md too.
_MARKDOWN = rb"\| TP [^|\n]+\| FN [^|\n]+\|"
_FIGURE = rb"(\x89PNG|<\?xml|%PDF).*Matplotlib"
# Others draw with Matplotlib too, so a figure must also have the name of a kind of chart.
_CHARTS = "roc|pr|metrics|calibration|decision|gains|lift|prevalence|scores|matrix|groups"
_FIGURE_NAME = rf"({_CHARTS})(-\d+)?\.(png|svg|pdf)"


def is_own_output(path: Path) -> bool:
    """Whether this is a saved result, report, threshold table or figure. If in doubt, it is not."""
    try:
        if not path.is_file():  # reading a pipe would use it up
            return False
        with path.open("rb") as file:
            content = file.read(_BYTES_JUDGED)
            if content.startswith(b"%PDF"):  # which names its maker after its pages
                file.seek(max(path.stat().st_size - _BYTES_JUDGED, 0))
                content += file.read()
    except OSError:
        return False
    if path.suffix.lower() == ".md" and re.search(_MARKDOWN, content):
        return True
    if re.fullmatch(_FIGURE_NAME, path.name) and re.match(_FIGURE, content, re.DOTALL):
        return True
    return any(re.match(pattern, content, re.DOTALL) for pattern in _OUTPUTS.values())
