"""A linkage schema of any version, checked. What clkhash would refuse only while hashing is refused here at once."""

from base64 import b64decode
from dataclasses import dataclass
from math import inf
from typing import Any

from ...errors import EncoderError
from ...json_text import parse_json
from ..tokens import Tokens
from .comparisons import read_comparison, read_ngrams
from .formats import ENCODINGS, Format, read_format
from .node import Node

MOST_BITS = 1 << 16  # before folding
_MOST_MARKS = 1 << 16
MOST_MARKS_A_TOKEN = 1 << 10  # a value can have a thousand tokens, whose marks are all in memory at once
_HASHING_KEYS = {
    1: ("ngram", "positional", "weight"),
    2: ("ngram", "positional", "strategy", "hash"),
    3: ("comparison", "strategy", "hash"),
}
_STRATEGIES = {2: ("k", "numBits"), 3: ("bitsPerToken", "bitsPerFeature")}
_NO_EFFECT = {"xorFolds": "xor_folds", "fractionalPrecision": "fractional_precision"}


@dataclass(frozen=True)
class Hashed:
    """A feature that is not ignored."""

    canonical: Format
    encoding: str
    missing: dict[str, str]  # the sentinel, if there is one, with the text that takes its place
    tokens: Tokens
    marks: int
    per_token: bool
    double_hash: bool
    prevent_singularity: bool


@dataclass(frozen=True)
class Spec:
    bits: int
    folds: int
    hash_bits: int
    salt: bytes
    info: bytes
    key_bytes: int
    names: tuple[str, ...]
    features: tuple[Hashed | None, ...]
    warnings: tuple[str, ...]

    @property
    def unfolded_bits(self) -> int:
        return self.bits << self.folds


def read_spec(text: str | bytes) -> Spec:
    keys: set[str] = set()

    def noted(content: dict[str, Any]) -> dict[str, Any]:
        keys.update(content)
        return content

    try:
        content = parse_json(text, object_hook=noted)
    except ValueError as error:
        raise EncoderError(f"The linkage schema is not a JSON object. {error}") from None
    if not isinstance(content, dict):
        raise EncoderError("The linkage schema is not a JSON object. Give the file that clkhash takes as its schema.")
    root = Node(content)
    version, config, features = root.whole("version", 1, 3), root.child("clkConfig"), root.children("features")
    kdf = config.child("kdf")
    kdf.one_of("type", ["HKDF"])
    spec = Spec(
        config.whole("l", 1, MOST_BITS),
        config.whole("xor_folds", 0, 16, 0),
        int(kdf.one_of("hash", ("SHA256", "SHA512"), "SHA256")[3:]),
        _decoded(kdf, "salt"),
        _decoded(kdf, "info"),
        kdf.whole("keySize", 1, MOST_BITS, 64),
        tuple(feature.text("identifier") for feature in features),
        tuple(_feature(feature, version, config) for feature in features),
        tuple(
            f"{key} has no effect, here or in clkhash. Write {meant}."
            for key, meant in _NO_EFFECT.items()
            if key in keys
        ),
    )
    _check_whole(spec, root, config)
    return spec


def _decoded(kdf: Node, key: str) -> bytes:
    try:
        return b64decode(kdf.text(key, ""))
    except ValueError:
        raise kdf.wrong(key, "must be base64") from None


def _feature(feature: Node, version: int, config: Node) -> Hashed | None:
    if feature.flag("ignored"):
        return None
    form, hashing = feature.child("format"), feature.child("hashing")
    missing = {}
    if "missingValue" in hashing:
        gap = hashing.child("missingValue")
        missing[gap.text("sentinel")] = gap.text("replaceWith", gap.text("sentinel"))
    if version == 1:
        hashing.flag("positional")  # clkhash checks even a feature that it then ignores
        if not (weight := hashing.number("weight", 0, _MOST_MARKS, 1)):
            return None
        marks, per_token, method = round(weight * config.whole("k", 1, _MOST_MARKS)), True, config.child("hash")
        if not 1 <= marks <= MOST_MARKS_A_TOKEN:
            raise hashing.wrong("weight", f"times clkConfig.k must round to a number from 1 to {MOST_MARKS_A_TOKEN:,}")
    else:
        strategy, keys = hashing.child("strategy"), _STRATEGIES[version]
        if [*strategy.content] not in ([keys[0]], [keys[1]]):
            raise hashing.wrong("strategy", f"must hold either {' or '.join(keys)}")
        per_token = keys[0] in strategy
        marks = strategy.whole(next(iter(strategy.content)), 1, MOST_MARKS_A_TOKEN if per_token else _MOST_MARKS)
        method = hashing.child("hash", {"type": "blakeHash"})
    hashing.only(*_HASHING_KEYS[version], "missingValue")
    is_double = method.one_of("type", ("blakeHash", "doubleHash")) == "doubleHash"
    if "prevent_singularity" in method and not is_double:
        raise method.wrong("prevent_singularity", "is only for doubleHash")
    return Hashed(
        read_format(form),
        form.one_of("encoding", ENCODINGS, "utf-8"),
        missing,
        read_comparison(hashing.child("comparison")) if version == 3 else read_ngrams(hashing, "ngram"),
        marks,
        per_token,
        is_double,
        method.flag("prevent_singularity"),
    )


def _check_whole(spec: Spec, root: Node, config: Node) -> None:
    hashed = [feature for feature in spec.features if feature]
    config.whole("xorFolds", 0, inf, 0)  # checked, and then not used
    if not spec.features:
        raise root.wrong("features", "is empty")
    if spec.unfolded_bits > MOST_BITS:
        raise config.wrong("l", f"must be at most {MOST_BITS:,} before it is folded")
    if len(spec.features) > (most := 255 * spec.hash_bits // 8 // (2 * spec.key_bytes)):
        raise root.wrong("features", f"must be at most {most}, for HKDF to give them keys of this keySize")
    if spec.unfolded_bits == 1 and any(feature.prevent_singularity for feature in hashed):
        raise config.wrong("l", "must be over 1 with prevent_singularity")
    if not all(feature.double_hash for feature in hashed):
        if spec.unfolded_bits.bit_count() > 1:
            raise config.wrong("l", "must be a power of two for blakeHash")
        if spec.key_bytes > 64:
            raise config.wrong("kdf.keySize", "must be at most 64 for blakeHash")
