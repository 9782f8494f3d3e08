"""The calls to the site's API that a custodian's scheduled job needs."""

import json
from functools import cached_property
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from shutil import copyfileobj
from time import sleep
from typing import Any, BinaryIO
from urllib.error import HTTPError
from urllib.parse import quote, urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from ..errors import EncoderError
from ..files import MAX_DOCUMENT_BYTES
from ..pack import Pack, Reply
from ..progress import Progress
from ..shared_profile import SharedProfile

TIMEOUT_SECONDS = 600  # the site checks a whole upload before it answers
PAUSE_SECONDS = (1, 2, 4, 8, 15, 30, 60, 60, 60, 60)  # between tries, while an upload gets no further
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_PASSING = (502, 503, 504)  # what a proxy answers while the site restarts or is busy
_BYTES = "application/octet-stream"


class _UnreachedError(EncoderError):
    """A failure that may pass."""


class _RefusedError(EncoderError):
    def __init__(self, message: str, code: str) -> None:
        super().__init__(f"The site refused: {message}")
        self.code = code


class _NoRedirects(HTTPRedirectHandler):
    """urllib would send the token along to wherever a redirect points."""

    def redirect_request(self, *_: Any) -> None:
        return None


class Site:
    def __init__(self, address: str, token: str) -> None:
        try:
            parts = urlsplit(address)
        except ValueError:
            raise EncoderError("The site's address is not a web address.") from None
        if not (parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in _THIS_MACHINE)):
            raise EncoderError("The site's address must start with https://, so that your token travels encrypted.")
        if not (token and token.isascii() and token.isprintable()):
            raise EncoderError("The token is empty or damaged. Copy it again, or make a new one on the site.")
        self._api, self._token = f"{address.rstrip('/')}/api/v1", token

    def call(self, path: str, body: bytes | None = None) -> bytes:
        """Any call of the token's project that has a small answer. With a body, it is a POST."""
        return self._read(f"{self._project}/{path}", body)

    def pack(self) -> Pack:
        return Pack.from_bytes(self.call("pack"))

    def send_reply(self, reply: Reply) -> Pack:
        return Pack.from_bytes(self.call("replies", reply.to_bytes()))

    def send_profile(self, profile: SharedProfile) -> None:
        self.call("profiles", profile.to_bytes())

    def upload(self, path: Path, checksum: str, progress: Progress) -> None:
        """Sends what the site still lacks, part by part, and starts from there again when the connection drops."""
        transfer, size = f"{self._project}/transfer", path.stat().st_size
        named = json.dumps({"checksum": checksum, "size_bytes": size}).encode()
        received, pauses = 0, iter(PAUSE_SECONDS)
        while True:
            try:
                if received < size:  # or else the site may have accepted the file, and only its answer was lost
                    received, part = self._position(transfer, named, "application/json")
                with path.open("rb") as file:
                    while received < size:
                        progress("Sending", file.seek(received), size)
                        place = f"{transfer}/parts?checksum={checksum}&offset={received}"
                        received, part = self._position(place, file.read(part))
                        pauses = iter(PAUSE_SECONDS)
                progress("Checking", size, size)
                self._read(f"{transfer}/finish?checksum={checksum}", b"")
                return
            except _UnreachedError as error:
                if (pause := next(pauses, None)) is None:
                    raise EncoderError(f"{error} Run this again within a day, and it goes on from there.") from None
                progress("Reconnecting", received, size)
                sleep(pause)

    def download_manifest(self, file: BinaryIO) -> bool:
        """False if the site holds no upload to update."""
        try:
            self.download("manifest", file)
        except _RefusedError as refusal:
            if refusal.code != "no_upload":
                raise
            return False
        return True

    def download_results(self, file: BinaryIO) -> None:
        self.download("results", file)

    def download(self, path: str, file: BinaryIO) -> None:
        with self._open(f"{self._project}/{path}") as response:
            copyfileobj(response, file)
        file.flush()

    @cached_property
    def _project(self) -> str:
        try:
            return f"projects/{quote(json.loads(self._read('me'))['project']['id'], safe='')}"
        except (ValueError, KeyError, TypeError):
            raise EncoderError("That address does not answer as a Veilmatch site.") from None

    def _position(self, path: str, body: bytes, kind: str = _BYTES) -> tuple[int, int]:
        match json.loads(self._read(path, body, kind)):
            case {"received_bytes": int(received), "part_bytes": int(part)} if part > 0:
                return received, part
        raise EncoderError("That address does not answer as a Veilmatch site.")

    def _read(self, path: str, body: bytes | None = None, kind: str = _BYTES) -> bytes:
        with self._open(path, body, kind) as response:
            try:
                return response.read(MAX_DOCUMENT_BYTES + 1)
            except (OSError, HTTPException):
                raise _UnreachedError("The site's answer broke off.") from None

    def _open(self, path: str, body: bytes | None = None, kind: str = _BYTES) -> HTTPResponse:
        request = Request(f"{self._api}/{path}", body, {"Authorization": f"Bearer {self._token}", "Content-Type": kind})
        try:
            response: HTTPResponse = build_opener(_NoRedirects).open(request, timeout=TIMEOUT_SECONDS)
        except HTTPError as error:
            refusal = _refusal(error)
            raise (_UnreachedError(str(refusal)) if error.code in _PASSING else refusal) from None
        except (OSError, HTTPException, ValueError) as error:
            raise _UnreachedError(f"The site could not be reached: {getattr(error, 'reason', error)}.") from None
        return response


def _refusal(error: HTTPError) -> EncoderError:
    try:
        answer = json.loads(error.read(MAX_DOCUMENT_BYTES))["error"]
        return _RefusedError(answer["message"], answer["code"])
    except (ValueError, KeyError, TypeError):
        return EncoderError(f"The site answered with status {error.code}. Check its address, which ends before /api.")
