"""What Scrapy's engine would do from one stored page on, without its reactor."""

from __future__ import annotations

import base64
import collections
import collections.abc as abc
import functools
import inspect
import itertools
import types
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import scrapy
from scrapy import Request, Spider, signals
from scrapy.exceptions import CloseSpider, DropItem, IgnoreRequest
from scrapy.http import Headers, TextResponse
from scrapy.http.cookies import CookieJar
from scrapy.responsetypes import responsetypes
from scrapy.signalmanager import SignalManager
from scrapy.spidermiddlewares.httperror import HttpError
from scrapy.statscollectors import MemoryStatsCollector
from scrapy.utils.misc import arg_to_iter
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure
from w3lib.url import canonicalize_url

from .adapter import Page, awaited, described, real_callback
from .encode import InvalidOutput
from .marks import marks
from .middlewares import Middlewares, make_component

if TYPE_CHECKING:
    from .parent import Parent

MAX_FOLLOWED = 1000
MAX_START_REQUESTS = 1000


class Crawl:
    def __init__(self, page: Page, parent: Parent, spider_class: Any, settings: Any, pipelines: list[str]) -> None:
        # A real Crawler would start the project's extensions, which report to outside services.
        crawler = types.SimpleNamespace(settings=settings, spidercls=spider_class, engine=None)
        crawler.signals = SignalManager(crawler)
        crawler.stats = MemoryStatsCollector(crawler)
        marks[spider_class] = 1
        self._page, self._parent, self._crawler = page, parent, crawler
        self._spider = crawler.spider = spider_class.from_crawler(crawler, **page.params.get("args", {}))
        self._pipelines = [pipeline for path in pipelines for pipeline in make_component(path, crawler)]
        self._middlewares = Middlewares(crawler)
        self._cookies = CookieJar()
        self._seen: set[tuple[str, str, bytes]] = set()
        self._queue: collections.deque[Any] = collections.deque()

    def items(self) -> Iterator[Any]:
        self._tell_pipelines("open_spider")
        self._crawler.signals.send_catch_log(signals.spider_opened, spider=self._spider)
        page = self._page
        starts = [] if "callback" in page.params else self._start()
        first = self._first_request([each for each in starts if isinstance(each, Request)])
        self._seen.add(identity_of(first))
        response = response_to(first, page.status, page.headers, page.bytes, page.text)
        self._cookies.extract_cookies(response, first)
        try:
            # Before 2.12, Scrapy drops an item that comes with the start requests.
            if scrapy.version_info >= (2, 12):
                yield from self._take([each for each in starts if not isinstance(each, Request)])
            yield from self._take(self._call_back(first, response))
            yield from self._follow_requests(first)
        except CloseSpider:
            pass
        self._tell_pipelines("close_spider")

    def _first_request(self, starts: list[Any]) -> Any:
        """The request that the page answers: a start request, unless the source's params name the callback."""
        url, params = self._page.url, self._page.params
        if "callback" in params:
            request = Request(url, callback=getattr(self._spider, params["callback"]))
        else:
            starts = [each for each in starts if self._middlewares.allows(each)]
            matching = [each for each in starts if canonicalize_url(each.url) == canonicalize_url(url)]
            # A later page of a listing is read as its first page is.
            request = next(iter(matching or starts), Request(url))
            # A spider that is fed from elsewhere has none. One that loses its own must show that.
            if starts:
                self._page.note_request({**described(request), "start": True})
        meta = {**request.meta, **params.get("meta", {})}
        cb_kwargs = {**request.cb_kwargs, **params.get("cb_kwargs", {})}
        return request.replace(url=url, meta=meta, cb_kwargs=cb_kwargs)

    def _start(self) -> list[Any]:
        """Scrapy 2.13 brought `start`, which falls back on `start_requests` until 2.16 drops that."""
        if hasattr(Spider, "start"):
            starts = list(awaited(first_of(self._spider.start(), MAX_START_REQUESTS)))
        else:
            starts = list(itertools.islice(self._spider.start_requests() or [], MAX_START_REQUESTS))
        for name, other in itertools.permutations(["start", "start_requests"]):
            if not starts and callable(getattr(self._spider, name, None)) and not hasattr(Spider, name):
                raise LookupError(
                    f"Scrapy {scrapy.__version__} does not call {name}(), so this spider asks for no page. "
                    f"Define {other}()."
                )
        return starts

    def _follow_requests(self, first: Any) -> Iterator[Any]:
        followed = 0
        while self._queue:
            request = self._queue.popleft()
            # The listing's next page is a snapshot of its own, and recording it here would crawl the site once a page.
            response = self._download(request, record=self._reader_of(request) != self._reader_of(first))
            if response is None:
                self._page.note_request(request)
                continue
            followed += 1
            if followed > MAX_FOLLOWED:
                raise InvalidOutput(
                    f"The spider follows more than the limit of {MAX_FOLLOWED:,} requests from one page."
                )
            yield from self._take(self._hand_over(request, response))

    def _hand_over(self, request: Any, response: Any) -> Any:
        """What the callback or the errback gives for a response. A redirect gives nothing yet, and is next in line."""
        try:
            redirected = self._middlewares.redirect(request, response)
            if redirected is None:
                self._middlewares.check_status(response)
        except (HttpError, IgnoreRequest) as error:
            failure = Failure(error)
            setattr(failure, "request", request)
            return request.errback(failure) if request.errback else None
        if redirected is None:
            return self._call_back(request, response)
        if self._middlewares.allows(redirected) and self._is_new(redirected):
            self._queue.appendleft(redirected)
        return None

    def _is_new(self, request: Any) -> bool:
        is_new = request.dont_filter or identity_of(request) not in self._seen
        self._seen.add(identity_of(request))
        return bool(is_new)

    def _reader_of(self, request: Any) -> Any:
        return real_callback(request) or self._spider.parse

    def _call_back(self, request: Any, response: Any) -> Any:
        callback = request.callback or getattr(self._spider, "_parse", self._spider.parse)
        return callback(response, **request.cb_kwargs)

    def _take(self, output: Any) -> Iterator[Any]:
        """Queues a callback's Requests, and gives its items as the pipelines leave them."""
        for value in arg_to_iter(settled(output)):
            if isinstance(value, Request):
                if self._middlewares.allows(value, is_from_callback=True) and self._is_new(value):
                    self._queue.append(value)
            elif value is not None:
                yield from self._process(value)

    def _process(self, item: Any) -> list[Any]:
        try:
            for pipeline in self._pipelines:
                if hasattr(pipeline, "process_item"):
                    item = self._call_pipeline(pipeline.process_item, item)
        except DropItem:
            return []
        return [item]

    def _tell_pipelines(self, event: str) -> None:
        for pipeline in self._pipelines:
            if hasattr(pipeline, event):
                self._call_pipeline(getattr(pipeline, event))

    def _call_pipeline(self, method: Any, *values: Any) -> Any:
        # Since Scrapy 2.14 a pipeline need not take the spider.
        takes_spider = count_parameters(getattr(method, "__func__", method)) > len(values) + inspect.ismethod(method)
        return settled(method(*values, self._spider) if takes_spider else method(*values))

    def _download(self, request: Any, record: bool) -> Any:
        """The stored response. None if there is none."""
        answer = self._parent.ask({**self._wire(request), "optional": True, "record": record})
        if "status" not in answer:
            return None
        response = response_to(request, answer["status"], answer["headers"], base64.b64decode(answer["body"]))
        self._cookies.extract_cookies(response, request)
        return response

    def _wire(self, request: Any) -> dict[str, Any]:
        settings, sent = self._crawler.settings, request.copy()
        agent = getattr(self._spider, "user_agent", None) or settings["USER_AGENT"]
        for name, value in {"User-Agent": agent, **settings.getdict("DEFAULT_REQUEST_HEADERS")}.items():
            if value is not None:
                sent.headers.setdefault(name, value)
        if settings.getbool("COOKIES_ENABLED"):
            self._cookies.add_cookie_header(sent)
            for cookie in cookies_of(request):
                sent.headers["Cookie"] = b"; ".join(filter(None, [sent.headers.get("Cookie"), cookie.encode()]))
        headers = {name.decode().lower(): b", ".join(values).decode("latin-1") for name, values in sent.headers.items()}
        return {
            "method": sent.method,
            "url": sent.url,
            "headers": headers,
            "body": base64.b64encode(sent.body).decode(),
        }


@functools.cache
def count_parameters(function: Any) -> int:
    parameters = inspect.signature(function).parameters.values()
    return sum(2 if parameter.kind is parameter.VAR_POSITIONAL else 1 for parameter in parameters)


def response_to(request: Any, status: int, headers: Mapping[str, str], body: bytes, text: str | None = None) -> Any:
    # A stored body is already decompressed.
    own = Headers({name: value.split("\n") for name, value in headers.items() if name != "content-encoding"})
    cls = responsetypes.from_args(headers=own, url=request.url, body=body)
    response = cls(request.url, status=status, headers=own, body=body, request=request)
    # Where the source names an encoding, or Scrapy would guess wrongly, the page's own text holds.
    if text is not None and isinstance(response, TextResponse) and "\ufffd" not in text and response.text != text:
        return response.replace(body=text, encoding="utf-8")
    return response


def identity_of(request: Any) -> tuple[str, str, bytes]:
    return request.method, canonicalize_url(request.url), request.body


def cookies_of(request: Any) -> list[str]:
    given = request.cookies
    pairs = given.items() if isinstance(given, dict) else [(each["name"], each["value"]) for each in given]
    return [f"{name}={value}" for name, value in pairs]


async def first_of(values: abc.AsyncIterable[Any], most: int) -> list[Any]:
    taken = []
    async for value in values:
        taken.append(value)
        if len(taken) == most:
            break
    return taken


def settled(result: Any) -> Any:
    """The value of a coroutine, or of a Deferred that has fired."""
    if not isinstance(result, Deferred):
        return awaited(result)
    values: list[Any] = []
    result.addBoth(values.append)
    if not values:
        raise RuntimeError("A Deferred waits for Twisted's reactor, which does not run on a stored page")
    return values[0].raiseException() if isinstance(values[0], Failure) else values[0]
