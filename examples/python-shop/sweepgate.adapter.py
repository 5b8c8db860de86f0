def setup(build):
    events = build.import_module("shop.events")
    return lambda page: events.parse_events(page.text, page.url)
