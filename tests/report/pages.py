"""What the tests of several reports share."""

import json
from importlib.resources import files

from lxml import html


def has_only_its_own_script(page):
    """Whether the page holds its data as JSON, the package's script, and no other."""
    data, script = html.fromstring(page).xpath("//script")
    own = (files("stylodist.report") / "page.js").read_text("utf-8")
    is_data = data.get("type") == "application/json" and json.loads(data.text)
    return bool(is_data) and "<" not in data.text and script.text == own
