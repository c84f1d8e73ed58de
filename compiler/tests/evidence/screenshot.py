"""Makes docs/report.png."""

import tempfile
from pathlib import Path

from browser import chromium
from scenario import Shop

with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
    shop = Shop(scratch)
    shop.run("nunchi", "slim", "--write")
    page = browser.new_page(viewport={"width": 1140, "height": 800}, device_scale_factor=1.5)
    page.goto(shop.work_a_week().page())
    rules = page.locator("#rules").bounding_box()
    top = {"x": 0, "y": 0, "width": 1140, "height": rules["y"] + rules["height"] + 13}
    page.screenshot(path=Path(__file__).parents[3] / "docs/report.png", full_page=True, clip=top)
