"""The methods that can be compared: an encoding, and some of its options."""

from dataclasses import dataclass, field

from encoding.encoder.errors import EncoderError
from encoding.encoder.options import Values, completed
from encoding.encoder.schema import ENCODINGS, schema_class


@dataclass(frozen=True)
class Method:
    label: str
    encoding: str
    options: Values = field(default_factory=dict)


_VARIANTS = {
    "hardened": Method(
        "Classic CLK, salted by birth year and folded", "classic", {"salt": "birth_year", "xor_folds": 1}
    ),
    "sorted_neighbourhood": Method(
        "Classic CLK, sorted neighbourhood", "classic", {"blocking": "sorted_neighbourhood"}
    ),
    "canopy": Method("Classic CLK, canopies", "classic", {"blocking": "canopy"}),
    "slk581": Method("SLK-581 alone", "match_keys", {"keys": "slk581"}),
    "blocked": Method("Classic CLK, k-anonymous blocks", "blocked"),
    "fakes": Method("Classic CLK, blocks padded with fakes", "blocked", {"block_by": "surname", "sizes": "pad"}),
    "private_sizes": Method("Classic CLK, private block sizes", "blocked", {"sizes": "noise"}),
}
# Each encoding as it comes, and then its variants.
METHODS = {
    name: method
    for encoding in ENCODINGS
    for name, method in ({encoding: Method(schema_class(encoding).label, encoding)} | _VARIANTS).items()
    if method.encoding == encoding
}


def method_of(given: str) -> Method:
    """From NAME, or NAME:OPTION=VALUE,OPTION=VALUE."""
    name, _, settings = given.partition(":")
    if name not in METHODS:
        raise EncoderError(f'There is no method "{name}". Choose from: {", ".join(METHODS)}.')
    method = METHODS[name]
    options = {**method.options, **dict(each.partition("=")[::2] for each in settings.split(",") if each)}
    completed(schema_class(method.encoding).OPTIONS, options)
    return Method(f"{method.label} ({settings})" if settings else method.label, method.encoding, options)
