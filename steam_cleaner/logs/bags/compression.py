"""Unpacks the chunks of a bag, whole or cut short."""

import bz2
from io import BytesIO
from typing import IO, Any

import lz4.frame
import zstandard

from steam_cleaner.logs.framing import MAX_RECORD_BYTES

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
BLOCK_BYTES = 2**16

_OPENERS: dict[str, Any] = {"bz2": bz2.open, "lz4": lz4.frame.open, "zstd": zstandard.open}
_ERRORS = (OSError, RuntimeError, zstandard.ZstdError)


def unpack_into(target: IO[bytes], source: IO[bytes], compression: str, limit: float) -> bool:
    """Unpack up to a cut, damage or `limit` bytes. Returns whether what came out can be trusted."""
    with _OPENERS[compression](source, "rb") as stream:
        while target.tell() <= limit:
            try:
                block = stream.read1(BLOCK_BYTES)
            except EOFError:
                return True
            except _ERRORS:
                return False
            if not block:
                return True
            target.write(block)
    return False


def unpack(data: bytes, compression: str) -> bytes:
    """Unpack a chunk or a message. One that is damaged gives nothing."""
    target = BytesIO()
    sound = compression in _OPENERS and unpack_into(
        target, BytesIO(data), compression, MAX_RECORD_BYTES
    )
    return target.getvalue() if sound else b""
