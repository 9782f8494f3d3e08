"""Reading JSON that somebody else wrote."""

import json
import re
from itertools import accumulate
from typing import Any

MAX_NESTING = 32
_ALL_BUT_BRACKETS = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[^\[\]{}"]++', re.DOTALL)


def parse_json(data: bytes | str, **options: Any) -> Any:
    """Raises ValueError, with a message that quotes nothing. What it returns can be printed, stored and sent again."""
    try:
        text = data if isinstance(data, str) else data.decode(json.detect_encoding(data))
        steps = (1 if bracket in "[{" else -1 for bracket in _ALL_BUT_BRACKETS.sub("", text))
        if all(depth <= MAX_NESTING for depth in accumulate(steps)):
            value = json.loads(text, **options)
            json.dumps(value, ensure_ascii=False, allow_nan=False).encode()  # Python also reads NaN and half characters
            return value
    except json.JSONDecodeError as error:
        raise ValueError(f"The JSON is broken at line {error.lineno:,}, column {error.colno:,}.") from None
    except ValueError:
        raise ValueError("The JSON holds a number that is out of range, or text that is not Unicode.") from None
    raise ValueError(f"The JSON is nested more than {MAX_NESTING} deep.")
