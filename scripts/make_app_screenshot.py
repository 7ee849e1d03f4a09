"""Photograph the app's first screen for the README, in each language. It needs Chromium on PATH.

python -m scripts.make_app_screenshot
"""

import io
import threading

from PIL import Image
from playwright.sync_api import sync_playwright

from fourfold.app.server import listening
from fourfold.language import LANGUAGES
from scripts.make_screenshot import IMAGES, launch


def main() -> None:
    with listening() as app, sync_playwright() as playwright:
        threading.Thread(target=app.server.run, daemon=True).start()
        size = {"width": 1366, "height": 790}
        page = launch(playwright).new_page(viewport=size, device_scale_factor=1.5)
        for lang in LANGUAGES:
            page.goto(f"{app.guard.link}../{lang}/")
            page.click("[value=study]")
            page.wait_for_selector("#go")
            page.mouse.move(0, 0)
            name = "app.png" if lang == "en" else f"app.{lang}.png"
            Image.open(io.BytesIO(page.screenshot())).save(IMAGES / name, optimize=True)


if __name__ == "__main__":
    main()
