"""GET with time-outs, retries and resuming, which keeps keys out of every message, log and file."""

import logging
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from time import sleep
from urllib.parse import quote_plus, urlencode, urlsplit

import requests

from qhealth.errors import InputError
from qhealth.progress import say, track

ATTEMPTS = 6
_FIRST_WAIT_SECONDS, _LONGEST_WAIT_SECONDS = 2, 300
_CHUNK_BYTES = 1 << 16
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
_PASSING_FAULTS = (
    requests.ConnectionError,
    requests.Timeout,
    requests.exceptions.ChunkedEncodingError,
    requests.exceptions.ContentDecodingError,
)


class TryAgainError(Exception):
    """A failure that waiting may cure."""

    def __init__(self, cause: str, seconds: float = 0) -> None:
        super().__init__(cause)
        self.seconds = seconds


class FetchError(InputError):
    """`status` is the HTTP status with which the service refused, if it did."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Key:
    """The environment variable that holds a key, and the query parameter or the header that carries it."""

    variable: str
    field: str
    in_header: bool = False

    @property
    def value(self) -> str:
        return os.environ.get(self.variable, "").strip()


@dataclass(frozen=True)
class Request:
    """`static` marks a plain file, which a server can send from the middle."""

    address: str
    query: Mapping[str, str | int] = field(default_factory=dict)
    key: Key | None = None
    static: bool = False


# Looks at a finished download, and raises `InputError` or `TryAgainError` unless it is what was asked for.
Check = Callable[[Path], object]


class Client:
    def __init__(self, session: requests.Session, timeout_seconds: float, base_url: str | None) -> None:
        if base_url is not None and not re.fullmatch(r"https?://[^\s/@?#]+(/[^\s?#]*)?", base_url):
            raise InputError("--base-url must look like https://host/path, with no password or query in it.")
        self.session, self.timeout_seconds, self.base_url = session, timeout_seconds, base_url

    def url(self, request: Request) -> str:
        """Without its key. A mirror takes the place of the publisher's host."""
        address = (
            request.address if self.base_url is None else self.base_url.rstrip("/") + urlsplit(request.address).path
        )
        return f"{address}?{urlencode(request.query, safe='$,:*')}" if request.query else address

    def download(self, request: Request, draft: Path, check: Check) -> None:
        """Fill `draft` with a reply that passes `check`. After a failure it holds only what can be resumed."""
        secret = request.key.value if request.key else ""
        if request.key and secret and not re.fullmatch(r"[!-~]{10,}", secret):
            raise InputError(f"{request.key.variable} is too short for a key, or has a character that no key has.")
        cause, status = "", None
        for attempt in range(1, ATTEMPTS + 1):
            try:
                with _hidden_from_logs(secret):
                    self._transfer(request, draft, secret)
                return _inspect(draft, check, secret)
            except (TryAgainError, *_PASSING_FAULTS) as error:
                cause = _without(secret, _describe(error))
                if attempt < ATTEMPTS:
                    asked = error.seconds if isinstance(error, TryAgainError) else 0
                    seconds = min(max(_FIRST_WAIT_SECONDS * 2 ** (attempt - 1), asked), _LONGEST_WAIT_SECONDS)
                    say(f"{draft.name}: {cause}. Trying again in {seconds:.0f} s.")
                    sleep(seconds)
            except (InputError, requests.RequestException) as error:
                cause = _without(secret, str(error).replace(str(draft), "the reply"))
                status = error.status if isinstance(error, FetchError) else None
                break
        else:
            cause += f", {ATTEMPTS} times. Run the same command later to go on from here."
        # Raised out here, so that it carries no earlier exception with the key in it.
        raise FetchError(f"{self.url(request)}: {cause}", status)

    def _transfer(self, request: Request, draft: Path, secret: str) -> None:
        url = self.url(request)
        headers = {"Accept-Encoding": "identity"} if request.static else {}
        keyed = {request.key.field: secret} if request.key and secret else {}
        in_header = bool(request.key and request.key.in_header)
        saved_url, _, version = _version_file(draft).read_text().partition("\n") if _resumable(draft) else ("", "", "")
        start = draft.stat().st_size if saved_url == url else 0
        if start:
            headers |= {"Range": f"bytes={start}-", "If-Range": version}
        with self.session.get(
            url,
            params={} if in_header else keyed,
            headers={**headers, **keyed} if in_header else headers,
            timeout=self.timeout_seconds,
            stream=True,
            # A redirect would hand the key to whichever host it names.
            allow_redirects=not keyed,
        ) as reply:
            resumed = reply.status_code == 206 and reply.headers.get("Content-Range", "").startswith(f"bytes {start}-")
            if start and reply.status_code in (206, 416) and not resumed:
                _discard(draft)
                raise TryAgainError("the server cannot go on from where the download stopped")
            if not resumed:
                _check_status(reply, request.key, secret)
                _discard(draft)
                if request.static and (version := _version(reply)):
                    _version_file(draft).write_text(f"{url}\n{version}")
            _stream(reply, draft)


def _stream(reply: requests.Response, draft: Path) -> None:
    chunks = reply.iter_content(_CHUNK_BYTES)
    if (length := reply.headers.get("Content-Length", "")).isdigit() and "Content-Encoding" not in reply.headers:
        chunks = track(chunks, f"{draft.name}, blocks of 64 kB", -(-int(length) // _CHUNK_BYTES))
    with draft.open("ab") as file:
        file.writelines(chunks)


def _check_status(reply: requests.Response, key: Key | None, secret: str) -> None:
    status = reply.status_code
    if status in _PASSING_STATUSES:
        asked = reply.headers.get("Retry-After", "")
        raise TryAgainError(f"HTTP {status}", int(asked) if asked.isdigit() else 0)
    if key and secret and (reply.is_redirect or status in (401, 403)):
        raise FetchError(f"HTTP {status}, which suggests that the key in {key.variable} is not valid.", status)
    if status != 200:
        start = next(reply.iter_content(4096), b"").decode(errors="replace")
        raise FetchError(f"HTTP {status} {excerpt(_without(secret, start))}".strip(), status)


def _inspect(draft: Path, check: Check, secret: str) -> None:
    try:
        if secret:
            # A service may repeat the request in its reply.
            content = draft.read_bytes().decode(errors="surrogateescape")
            draft.write_bytes(_without(secret, content).encode(errors="surrogateescape"))
        with draft.open("rb") as file:
            start = file.read(4096).decode("utf-8-sig", errors="replace")
        if not start.strip():
            raise TryAgainError("an empty reply")
        if re.match(r"\s*<(!doctype|html|\?xml|head|body)", start, re.IGNORECASE):
            raise InputError(f"a web page came in place of the data: {excerpt(start)}")
        check(draft)
    except InputError, TryAgainError:
        _discard(draft)
        raise
    _version_file(draft).unlink(missing_ok=True)


def excerpt(text: str) -> str:
    """The start of a reply as one printable line, without its markup."""
    plain = " ".join(re.sub(r"<[^>]*>?", " ", text).split())
    return "".join(filter(str.isprintable, plain))[:200]


def _describe(error: Exception) -> str:
    if isinstance(error, TryAgainError):
        return str(error)
    if "timed out" in str(error):
        return "no answer in time"
    if isinstance(error, requests.exceptions.SSLError | requests.exceptions.ProxyError):
        return f"no secure route to the server ({error})"
    return "no connection" if isinstance(error, requests.ConnectionError) else "the reply was cut short"


def _version(reply: requests.Response) -> str:
    """What lets the server tell that the file is still the one whose start we hold."""
    if "Content-Encoding" in reply.headers:
        return ""
    tag = reply.headers.get("ETag", "")
    return tag if tag.startswith('"') else reply.headers.get("Last-Modified", "")


def _version_file(draft: Path) -> Path:
    return draft.with_name(f"{draft.name}.version")


def _resumable(draft: Path) -> bool:
    return draft.exists() and _version_file(draft).exists()


def _discard(draft: Path) -> None:
    draft.unlink(missing_ok=True)
    _version_file(draft).unlink(missing_ok=True)


def _without(secret: str, text: str) -> str:
    return text.replace(secret, "KEY").replace(quote_plus(secret), "KEY") if secret else text


@contextmanager
def _hidden_from_logs(secret: str) -> Iterator[None]:
    """urllib3 logs each URL, query and all."""

    def hide(record: logging.LogRecord) -> bool:
        record.msg, record.args = _without(secret, record.getMessage()), ()
        return True

    loggers = [logging.getLogger(f"urllib3.{name}") for name in ("connection", "connectionpool")]
    for logger in loggers:
        logger.addFilter(hide)
    try:
        yield
    finally:
        for logger in loggers:
            logger.removeFilter(hide)
