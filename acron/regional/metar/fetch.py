"""Fetching a station's latest report. Nothing else in acron uses the network."""

import datetime
import math
import os
import re
import threading
import time
from concurrent.futures import Future
from urllib.parse import urlsplit

from acron.core.errors import AcronError, InputError
from acron.regional.metar.bulletin import DatedReport, in_time_order, read_bulletin
from acron.regional.metar.report import STATION

TIMEOUT_S = 10.0
_PUBLIC_URL = "https://aviationweather.gov/api/data/metar?ids={station}&format=raw"
_PUBLIC_REFRESH_S = 60.0  # that service asks for no more than a request a minute
_MOST_BYTES = 64 * 1024


class FetchError(AcronError):
    """A failure to get a usable report from the service in time."""


def default_url() -> str:
    """Return the address to fetch from. `{station}` stands for the ICAO code."""
    return os.environ.get("ACRON_METAR_URL", _PUBLIC_URL)


def latest_date() -> datetime.date:
    """Return the last date that a report can have, allowing for a clock that is a little slow."""
    return (datetime.datetime.now(datetime.UTC) + datetime.timedelta(hours=1)).date()


def now_s() -> float:
    """Return the monotonic clock by which fetches are timed."""
    return time.monotonic()


def fetch_metar(station: str, url: str | None = None, timeout_s: float = TIMEOUT_S) -> DatedReport:
    """Wait for a station's latest report, but never longer than the time limit."""
    return _Fetch(station, url or default_url(), timeout_s).result()


class LiveReports:
    """A poller that fetches a station's report at intervals, for as long as it is polled."""

    def __init__(
        self,
        station: str,
        url: str,
        timeout_s: float,
        refresh_s: float,
        latest: DatedReport | None = None,
        fetched_s: float | None = -math.inf,
    ) -> None:
        """Schedule the first fetch `refresh_s` after `fetched_s` on `now_s`, or else after now."""
        self.failure: str | None = None  # of the last fetch
        self._request = station, url, timeout_s
        is_public = urlsplit(_PUBLIC_URL).netloc in url.lower()
        self._refresh_s = max(refresh_s, _PUBLIC_REFRESH_S) if is_public else refresh_s
        self._latest = latest
        self._due_s = (now_s() if fetched_s is None else fetched_s) + self._refresh_s
        self._fetch: _Fetch | None = None

    def matches(self, other: "LiveReports") -> bool:
        """Return whether another has the same request, interval and latest report."""
        same_request = (self._request, self._refresh_s) == (other._request, other._refresh_s)
        return same_request and self._knows(other._latest)

    def _knows(self, dated: DatedReport | None) -> bool:
        return bool(dated and self._latest and dated.report.metar == self._latest.report.metar)

    def current(self) -> DatedReport | None:
        """Return the latest report, unless a fetch is due or has failed. It never waits."""
        self.poll()
        return None if self._fetch or self.failure else self._latest

    def poll(self) -> DatedReport | None:
        """Return a newer or corrected report, if one has come since the last call, at once."""
        if self._fetch is None and now_s() >= self._due_s:
            self._fetch = _Fetch(*self._request)
        if self._fetch is None or not self._fetch.is_over:
            return None
        fetch, self._fetch = self._fetch, None
        self._due_s = now_s() + self._refresh_s
        try:
            fetched, self.failure = fetch.result(), None
        except FetchError as error:
            self.failure = str(error)
            return None
        known = self._latest or fetched
        new, old = ((one.time, one.report.correction) for one in (fetched, known))
        if self._knows(fetched) or new < old:
            return None
        self._latest = fetched
        return fetched


class _Fetch:
    """A request on a thread that can be abandoned.

    A socket's own time limit holds for each read, and not for a name's look-up or a slow trickle.
    """

    def __init__(self, station: str, url: str, timeout_s: float) -> None:
        self._station = station.upper()
        if not re.fullmatch(STATION, self._station):
            raise InputError(f"{station!r} is not an ICAO code, such as KSFO")
        self._url = url.replace("{station}", self._station)
        self._timeout_s = timeout_s
        self._deadline_s = time.monotonic() + timeout_s
        self._outcome: Future[DatedReport] = Future()
        threading.Thread(target=self._run, name="acron METAR", daemon=True).start()

    @property
    def is_over(self) -> bool:
        return self._outcome.done() or time.monotonic() >= self._deadline_s

    def result(self) -> DatedReport:
        try:
            return self._outcome.result(max(self._deadline_s - time.monotonic(), 0.0))
        except TimeoutError:
            why = f"no response in {self._timeout_s:g} s"
        except Exception as error:  # whatever a server does, the weather goes on
            why = str(error)
        raise FetchError(f"cannot fetch the METAR of {self._station} from {self._url}: {why}")

    def _run(self) -> None:
        try:
            reports = read_bulletin(self._download()).reports
            own = [report for report in reports if report.station == self._station]
            if not own:
                raise FetchError(f"the response is about {reports[0].station}")
            self._outcome.set_result(in_time_order(own, latest_date())[-1])
        except Exception as error:
            self._outcome.set_exception(error)

    def _download(self) -> str:
        import ssl  # these three are slow to import, and seldom needed
        from urllib.request import Request, urlopen

        import truststore

        # The system's certificates: Python as installed from python.org on macOS has none.
        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        request = Request(self._url, headers={"User-Agent": "panda3d-acron"})
        content = b""
        with urlopen(request, timeout=self._timeout_s, context=context) as response:
            while piece := response.read1(_MOST_BYTES):
                content += piece
                if self.is_over:
                    raise TimeoutError
                if len(content) > _MOST_BYTES:
                    raise FetchError(f"the response is over {_MOST_BYTES >> 10} KiB")
            if response.length:
                raise FetchError("the response was cut short")
        if not content.strip():
            raise FetchError("the station has no recent report")
        return content.decode(errors="replace")
