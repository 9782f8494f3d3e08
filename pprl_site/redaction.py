"""Keeps secrets out of the log. Django's errors quote the path, which in some links and addresses is a credential."""

import logging
import re

_SECRET = re.compile(r"[0-9a-f]{48}")


def hide_secrets(record: logging.LogRecord) -> bool:
    record.msg, record.args = _SECRET.sub("SECRET", record.getMessage()), ()
    return True
