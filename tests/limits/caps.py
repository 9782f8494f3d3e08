"""A cap on memory and processor time, and the only two ways in which reading anything may end."""

import re
import signal
from contextlib import contextmanager
from pathlib import Path
from resource import RLIMIT_DATA, getrlimit, setrlimit

from encoding.encoder.errors import EncoderError

PRIVATE = "Vennquist"  # stands for a value that no message may quote


class OverTimeError(BaseException):
    """No `except Exception` in the product can swallow it."""


def _over_time(*signalled):
    raise OverTimeError


@contextmanager
def capped(megabytes=300, seconds=10):
    """Beyond what the process has used so far. Only processor time counts, so a busy machine changes nothing."""
    used_kb = int(re.search(r"VmData:\s*(\d+)", Path("/proc/self/status").read_text())[1])
    limits, handler = getrlimit(RLIMIT_DATA), signal.signal(signal.SIGPROF, _over_time)
    setrlimit(RLIMIT_DATA, (1024 * used_kb + 10**6 * megabytes, limits[1]))
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        setrlimit(RLIMIT_DATA, limits)
        signal.signal(signal.SIGPROF, handler)


@contextmanager
def read_or_refused(*errors, **cap):
    try:
        with capped(**cap):
            yield
    except (EncoderError, *errors) as error:
        refusal = str(error)
    else:
        return
    assert refusal.encode().strip(), "A refusal says why, in text that can be printed."
    assert PRIVATE.lower() not in refusal.lower()
