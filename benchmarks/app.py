"""How long the app takes from a click to the page, in Chromium: python -m benchmarks.app

Each run starts the command afresh, and waits two seconds, as while its user looks for the file.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from playwright.sync_api import Browser, sync_playwright

from scripts.make_screenshot import launch

RUNS = 3
# The clock is the browser's, so the time that Playwright takes to look is not counted.
WATCH = """
addEventListener("click", () => sessionStorage.setItem("clicked", Date.now()), true);
addEventListener("change", () => sessionStorage.setItem("clicked", Date.now()), true);
window.seen = {};
(function look() {
  const marks = {form: "#go", numbers: "#report .tiles", charts: "#report .main-svg"};
  for (const [name, selector] of Object.entries(marks)) {
    if (!(name in seen) && document.querySelector(selector)) {
      seen[name] = null;  // until this frame has been painted
      setTimeout(() => (seen[name] = (Date.now() - sessionStorage.getItem("clicked")) / 1000));
    }
  }
  requestAnimationFrame(look);
})();
"""


def table(rows: int) -> pl.DataFrame:
    random = np.random.default_rng(0)
    ill = random.random(rows) < 0.3
    markers = {
        f"marker {name}": np.exp(random.normal(size=rows) + shift * ill).round(4)
        for name, shift in (("A", 1.5), ("B", 1.0))
    }
    site = random.choice(["north", "south"], rows)
    return pl.DataFrame({"disease": np.where(ill, "yes", "no"), **markers, "site": site})


def one_run(browser: Browser, path: Path) -> dict[str, float]:
    command = [sys.executable, "-m", "fourfold", "app", "--no-browser", "--lang", "en"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as app:
        try:
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.add_init_script(WATCH)
            page.goto(app.stdout.readline().decode().strip())
            time.sleep(2)
            page.set_input_files("[type=file]", path)
            page.wait_for_selector("#go")
            form = page.wait_for_function("() => seen.form").json_value()
            page.select_option("#y_true", "disease")
            for name in "AB":
                page.get_by_label(f"marker {name}: Scores").check()
            time.sleep(1)
            page.click("#go")
            page.wait_for_selector("#report")
            times = page.wait_for_function("() => seen.charts && seen").json_value()
            page.close()
        finally:
            app.terminate()
    return {"form": form, **times}


def main() -> None:
    print("| File | From the file to the form | From the click to the numbers | To the charts |")
    print("|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        workbook, text = Path(folder, "small.xlsx"), Path(folder, "large.csv")
        table(1000).write_excel(workbook)
        table(10**6).write_csv(text)
        browser = launch(playwright)
        for name, path in {"1,000 rows, Excel": workbook, "1,000,000 rows, CSV": text}.items():
            runs = [one_run(browser, path) for _ in range(RUNS)]
            steps = ("form", "numbers", "charts")
            medians = (statistics.median(run[step] for run in runs) for step in steps)
            print(f"| {name} | {' | '.join(f'{seconds:.2f} s' for seconds in medians)} |")


if __name__ == "__main__":
    main()
