"""The `veilmatch-encoder` command."""

import sys
from collections.abc import Sequence
from http.client import HTTPException

from ..dialogue import unexpected
from ..errors import EncoderError
from .options import parser
from .terminal import say


def main(arguments: Sequence[str] | None = None) -> int:
    """Exits with 0 when done, 1 for a refusal, 2 for a mistake in the arguments and 130 when interrupted."""
    options = parser().parse_args(arguments)
    try:
        options.run(options)
    except (KeyboardInterrupt, EOFError):
        say("Stopped. No file was left half written.", file=sys.stderr)
        return 130
    except EncoderError as error:
        problem = str(error)
    except (OSError, HTTPException) as error:
        name = getattr(error, "filename", None)
        problem = f"{name}: {getattr(error, 'strerror', '')}." if name else f"Reading or writing broke off: {error}."
    except MemoryError:
        problem = "This computer has too little free memory for this file."
    except Exception as error:
        problem = unexpected(error)
    else:
        return 0
    say(f"Error: {problem}", file=sys.stderr)
    return 1
