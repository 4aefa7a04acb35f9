"""`pbkdf2_hmac` (RFC 8018) and `scrypt` (RFC 7914), which `hashlib` otherwise takes from OpenSSL."""

from __future__ import annotations

from operator import index

import _kdf

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Buffer

_SCRYPT_DEFAULT_MEMORY = 32 << 20


def pbkdf2_hmac(
    hash_name: str, password: Buffer, salt: Buffer, iterations: int, dklen: int | None = None
) -> bytes:
    """Derive a key from a password, with PBKDF2 and HMAC."""
    import hmac

    if not isinstance(hash_name, str):
        raise TypeError(f"hash_name must be str, not {type(hash_name).__name__}")
    password, salt = bytes(memoryview(password)), bytes(memoryview(salt))
    keyed = hmac.new(password, digestmod=hash_name)
    length = keyed.digest_size if dklen is None else index(dklen)
    if index(iterations) < 1:
        raise ValueError("iteration value must be greater than 0.")
    if length < 1:
        raise ValueError("key length must be greater than 0.")

    def sign(message: bytes) -> bytes:
        signer = keyed.copy()
        signer.update(message)
        return signer.digest()

    def block(number: int) -> bytes:
        latest = sign(salt + number.to_bytes(4))
        if fast := _kdf.pbkdf2_block(keyed.name.removeprefix("hmac-"), password, latest, iterations):
            return fast
        mixed = int.from_bytes(latest)
        for _ in range(iterations - 1):
            latest = sign(latest)
            mixed ^= int.from_bytes(latest)
        return mixed.to_bytes(keyed.digest_size)

    return b"".join(block(number + 1) for number in range(-(-length // keyed.digest_size)))[:length]


def scrypt(
    password: Buffer, *, salt: Buffer, n: int, r: int, p: int, maxmem: int = 0, dklen: int = 64
) -> bytes:
    """Derive a key from a password, with scrypt."""
    if index(n) < 2 or n & (n - 1):
        raise ValueError("n must be a power of 2.")
    if index(maxmem) < 0 or index(dklen) < 1:
        raise ValueError("maxmem must not be negative, and dklen must be greater than 0.")
    if index(r) < 1 or index(p) < 1 or 128 * r * (n + p + 2) > (maxmem or _SCRYPT_DEFAULT_MEMORY):
        raise ValueError("Invalid parameter combination for n, r, p, maxmem.")
    size = 128 * r
    blocks = pbkdf2_hmac("sha256", password, salt, 1, p * size)
    mixed = b"".join(
        _kdf.scrypt_mix(blocks[start : start + size], n) for start in range(0, len(blocks), size)
    )
    return pbkdf2_hmac("sha256", password, mixed, 1, dklen)
