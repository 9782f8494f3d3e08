"""Stands in for `crypto` in the page, where `cryptography` cannot run. The fixed vectors hold the two together.

WebCrypto is asynchronous and the core is not, so each call suspends the interpreter until its promise settles.
"""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
import primitives
from numpy.typing import NDArray
from pyodide.ffi import run_sync, to_js

T = TypeVar("T", bound=np.generic)


def _call(function: Any, *arguments: bytes | memoryview | str | int) -> Any:
    result = run_sync(function(*map(to_js, arguments)))
    return result.to_bytes() if hasattr(result, "to_bytes") and not isinstance(result, bool) else result


def hkdf(key: bytes, length: int, *, salt: bytes = b"", info: bytes = b"", hash_bits: int = 256) -> Any:
    return _call(primitives.hkdf, key, length, salt, info, hash_bits)


def derive_key(key: bytes, purpose: str) -> Any:
    return hkdf(key, 32, info=purpose.encode())


class BlockPrfs:
    def __init__(self, keys: Sequence[bytes]) -> None:
        self._decrypt, self._keys = _call(primitives.blockPrfs, *keys), len(keys)

    def __call__(self, blocks: NDArray[T]) -> Iterator[NDArray[T]]:
        """All keys at once, so that the browser's threads share the work, and the interpreter is suspended once."""
        out = np.empty((self._keys, *blocks.shape), blocks.dtype)
        run_sync(self._decrypt(blocks.reshape(-1).view(np.int32), out.reshape(-1).view(np.int32)))
        return iter(out)


def sha256(data: bytes | memoryview) -> Any:
    return _call(primitives.sha256, data)


def stretch(passphrase: str, salt: bytes, iterations: int) -> Any:
    return _call(primitives.pbkdf2, passphrase.encode(), salt, iterations)


def encrypt(key: bytes, nonce: bytes, plain: bytes) -> Any:
    return _call(primitives.encrypt, key, nonce, plain)


def decrypt(key: bytes, nonce: bytes, encrypted: bytes) -> Any:
    return _call(primitives.decrypt, key, nonce, encrypted)


def signing_public_key(private_key: bytes) -> Any:
    return _call(primitives.publicKey, private_key, "Ed25519")


def sign(private_key: bytes, message: bytes) -> Any:
    return _call(primitives.sign, private_key, message)


def is_signed(public_key: bytes, message: bytes, signature: bytes) -> Any:
    return _call(primitives.verify, public_key, message, signature)


def sealing_public_key(private_key: bytes) -> Any:
    return _call(primitives.publicKey, private_key, "X25519")


def seal(public_key: bytes, plain: bytes, info: bytes) -> Any:
    return _call(primitives.seal, public_key, plain, info)


def unseal(private_key: bytes, sealed: bytes, info: bytes) -> Any:
    return _call(primitives.unseal, private_key, sealed, info)
