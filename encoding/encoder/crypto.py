"""The cryptographic primitives, on `cryptography`. The offline page swaps in a module with the same names."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np
from cryptography.exceptions import InvalidSignature, InvalidTag
from cryptography.hazmat.primitives import hashes, hpke
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from cryptography.hazmat.primitives.kdf.pbkdf2 import PBKDF2HMAC
from numpy.typing import NDArray

T = TypeVar("T", bound=np.generic)

_HPKE = hpke.Suite(hpke.KEM.X25519, hpke.KDF.HKDF_SHA256, hpke.AEAD.AES_256_GCM)


def hkdf(key: bytes, length: int, *, salt: bytes = b"", info: bytes = b"", hash_bits: int = 256) -> bytes:
    return HKDF({256: hashes.SHA256(), 512: hashes.SHA512()}[hash_bits], length, salt, info).derive(key)


def derive_key(key: bytes, purpose: str) -> bytes:
    """A 32-byte subkey: HKDF-SHA256 without salt, with the purpose as its info."""
    return hkdf(key, 32, info=purpose.encode())


class BlockPrfs:
    """AES-256 on each 16-byte block alone. It decrypts, because WebCrypto can do only that direction in bulk."""

    def __init__(self, keys: Sequence[bytes]) -> None:
        self._ciphers = [Cipher(algorithms.AES256(key), modes.ECB()).decryptor() for key in keys]

    def __call__(self, blocks: NDArray[T]) -> Iterator[NDArray[T]]:
        """Takes a C-contiguous array of whole blocks, and gives one of the same shape and type for each key."""
        if blocks.nbytes % 16:
            raise ValueError("The input is not a whole number of blocks.")
        for cipher in self._ciphers:
            out = np.empty(blocks.nbytes + 16, np.uint8)  # update_into wants room for one more block
            cipher.update_into(blocks.reshape(-1).view(np.uint8).data, out.data)
            yield out[:-16].view(blocks.dtype).reshape(blocks.shape)


def sha256(data: bytes | memoryview) -> bytes:
    return hashlib.sha256(data).digest()


def stretch(passphrase: str, salt: bytes, iterations: int) -> bytes:
    """A 32-byte key from a passphrase: PBKDF2-HMAC-SHA256, the only such function in WebCrypto."""
    return PBKDF2HMAC(hashes.SHA256(), 32, salt, iterations).derive(passphrase.encode())


def encrypt(key: bytes, nonce: bytes, plain: bytes) -> bytes:
    """AES-256-GCM."""
    return AESGCM(key).encrypt(nonce, plain, None)


def decrypt(key: bytes, nonce: bytes, encrypted: bytes) -> bytes | None:
    """None if the key is wrong or the text was changed."""
    try:
        return AESGCM(key).decrypt(nonce, encrypted, None)
    except InvalidTag:
        return None


def signing_public_key(private_key: bytes) -> bytes:
    return Ed25519PrivateKey.from_private_bytes(private_key).public_key().public_bytes_raw()


def sign(private_key: bytes, message: bytes) -> bytes:
    """Ed25519, which gives the same signature every time."""
    return Ed25519PrivateKey.from_private_bytes(private_key).sign(message)


def is_signed(public_key: bytes, message: bytes, signature: bytes) -> bool:
    try:
        Ed25519PublicKey.from_public_bytes(public_key).verify(signature, message)
    except (InvalidSignature, ValueError):
        return False
    return True


def sealing_public_key(private_key: bytes) -> bytes:
    return X25519PrivateKey.from_private_bytes(private_key).public_key().public_bytes_raw()


def seal(public_key: bytes, plain: bytes, info: bytes) -> bytes | None:
    """HPKE (X25519, HKDF-SHA256, AES-256-GCM): the encapsulated key, then the ciphertext. None for an unusable key."""
    try:
        return _HPKE.encrypt(plain, X25519PublicKey.from_public_bytes(public_key), info)
    except ValueError:
        return None


def unseal(private_key: bytes, sealed: bytes, info: bytes) -> bytes | None:
    """None if it was sealed to another key or for another purpose, or was changed."""
    try:
        return _HPKE.decrypt(sealed, X25519PrivateKey.from_private_bytes(private_key), info)
    except (InvalidTag, ValueError):
        return None
