"""Photograph the demo's explorer for the README, in each language. It needs Chromium on PATH."""

import io
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Browser, Playwright, sync_playwright

from fourfold.language import LANGUAGES

IMAGES = Path(__file__).parent.parent / "docs" / "images"
_QUIET = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",  # or one is emulated, which is slow
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
)


def find_chromium() -> str | None:
    return shutil.which("chromium") or shutil.which("chromium-browser")


def launch(playwright: Playwright) -> Browser:
    """A Chromium that makes no requests of its own."""
    return playwright.chromium.launch(executable_path=find_chromium(), args=_QUIET)


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        report = Path(folder) / "demo.html"
        command = [sys.executable, "-m", "fourfold", "demo", "--report", str(report)]
        subprocess.run(command, check=True, capture_output=True)
        size = {"width": 1366, "height": 700}
        page = launch(playwright).new_page(viewport=size, device_scale_factor=1.5)
        page.goto(report.as_uri())
        page.click("[data-metric=precision]")
        for lang in LANGUAGES:
            page.click(f"[data-lang={lang}]")
            shot = page.locator(".bench").screenshot(animations="disabled")
            name = "report.png" if lang == "en" else f"report.{lang}.png"
            Image.open(io.BytesIO(shot)).save(IMAGES / name, optimize=True)


if __name__ == "__main__":
    main()
