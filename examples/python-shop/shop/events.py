"""Reads a shop's list of fan events."""

from datetime import date
from urllib.parse import urljoin

from bs4 import BeautifulSoup


def parse_events(html, url):
    soup = BeautifulSoup(html, "html.parser")
    return [read_event(item, url) for item in soup.select("ul.events > li")]


def read_event(item, url):
    today = date.today()
    # The shop prints no year: "~ 08.05".
    month, day = item.select_one(".until").get_text().strip("~ ").split(".")
    ends = date(today.year, int(month), int(day))
    return {
        "id": int(item["data-id"]),
        "title": item.a.get_text(strip=True),
        "url": urljoin(url, item.a["href"]),
        "ends": ends,
        "open": ends > today,
    }
