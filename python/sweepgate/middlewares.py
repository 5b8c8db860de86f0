"""The decisions that the build's own Scrapy makes about a request or a response. They differ between its versions."""

from __future__ import annotations

import functools
import inspect
from typing import Any

from scrapy import Request
from scrapy.exceptions import IgnoreRequest, NotConfigured
from scrapy.utils.misc import load_object

REDIRECTS = [f"scrapy.downloadermiddlewares.redirect.{kind}Middleware" for kind in ("Redirect", "MetaRefresh")]
HTTP_ERROR = "scrapy.spidermiddlewares.httperror.HttpErrorMiddleware"
# Scrapy 2.11.2 moved it, so that it also sees start requests and redirects.
OFFSITE = "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware"
OLD_OFFSITE = "scrapy.spidermiddlewares.offsite.OffsiteMiddleware"


class Middlewares:
    """Only Scrapy's own, which reach nothing outside. The project's may call a proxy service, and do not run."""

    def __init__(self, crawler: Any) -> None:
        self._crawler = crawler
        self._redirects = self._make("DOWNLOADER_MIDDLEWARES", *REDIRECTS)
        self._offsite = self._make("DOWNLOADER_MIDDLEWARES", OFFSITE)
        self._old_offsite = self._make("SPIDER_MIDDLEWARES", OLD_OFFSITE)
        self._http_errors = self._make("SPIDER_MIDDLEWARES", HTTP_ERROR)

    def allows(self, request: Any, is_from_callback: bool = False) -> bool:
        try:
            for middleware in self._offsite:
                self._call(middleware.process_request, request)
        except IgnoreRequest:
            return False
        old = self._old_offsite if is_from_callback else []
        return all(list(self._call(middleware.process_spider_output, None, [request])) for middleware in old)

    def redirect(self, request: Any, response: Any) -> Any:
        """The Request that a response leads on to, or None. Raises IgnoreRequest after too many."""
        results = (self._call(middleware.process_response, request, response) for middleware in self._redirects)
        return next((result for result in results if isinstance(result, Request)), None)

    def check_status(self, response: Any) -> None:
        """Raises HttpError for a response that the callback does not get."""
        for middleware in self._http_errors:
            self._call(middleware.process_spider_input, response)

    def _make(self, setting: str, *paths: str) -> list[Any]:
        settings = self._crawler.settings
        orders = {**settings.getdict(f"{setting}_BASE"), **settings.getdict(setting)}
        return [made for path in paths if orders.get(path) is not None for made in make_component(path, self._crawler)]

    def _call(self, method: Any, *values: Any) -> Any:
        return method(*values, self._crawler.spider) if needs_spider(method.__func__) else method(*values)


@functools.cache
def needs_spider(function: Any) -> bool:
    parameter = inspect.signature(function).parameters.get("spider")
    return parameter is not None and parameter.default is parameter.empty


def make_component(path: str, crawler: Any) -> list[Any]:
    """A pipeline or a middleware, or none if the settings turn it off."""
    cls = load_object(path)
    try:
        if hasattr(cls, "from_crawler"):
            return [cls.from_crawler(crawler)]
        return [cls.from_settings(crawler.settings) if hasattr(cls, "from_settings") else cls()]
    except NotConfigured:
        return []
