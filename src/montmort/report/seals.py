"""A generated file ends in a digest of itself, which shows whether anyone has changed it since."""

import hashlib
import re
import struct
import zlib

PNG_ENDING = b"\0\0\0\0IEND\xaeB`\x82"
_PAGE_SEAL = re.compile(rb"\n<!-- sha256: \w{64} -->\n")
_PNG_SEAL = re.compile(rb"(?s)\0\0\0.tEXtsha256\0\w{64}.{4}")


def sealed(content: bytes) -> bytes:
    """`content` is a PNG image, or a page with Unix line endings."""
    digest = hashlib.sha256(content).hexdigest().encode()
    if not content.endswith(PNG_ENDING):
        return content + b"\n<!-- sha256: %s -->\n" % digest
    body = b"tEXtsha256\0" + digest
    chunk = struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))
    return content.removesuffix(PNG_ENDING) + chunk + PNG_ENDING


def unsealed(content: bytes) -> bytes:
    seal = _PNG_SEAL if content.endswith(PNG_ENDING) else _PAGE_SEAL
    return seal.sub(b"", _as_written(content))


def is_intact(content: bytes) -> bool:
    return sealed(unsealed(content)) == _as_written(content)


def _as_written(content: bytes) -> bytes:
    """Git may change a page's line endings, which loses nobody's work."""
    return content if content.endswith(PNG_ENDING) else content.replace(b"\r\n", b"\n")
