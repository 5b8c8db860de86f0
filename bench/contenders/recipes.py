"""The floor for recipe-scrapers: every page parsed twice, as by two builds. Usage: recipes.py CODE PAGES SHARE SHARES"""

import contextlib
import json
import pathlib
import sys
import warnings

code, folder, share, shares = sys.argv[1:]
sys.path.insert(0, code)
sys.dont_write_bytecode = True
warnings.simplefilter("ignore")
from recipe_scrapers import scrape_html

for page in sorted(pathlib.Path(folder).glob("*/*.testhtml"))[int(share) :: int(shares)]:
    text = page.read_text("utf-8", "replace")
    for _ in range(2):
        with contextlib.suppress(Exception):
            json.dumps(scrape_html(text, f"https://{page.parent.name}/").to_json())
