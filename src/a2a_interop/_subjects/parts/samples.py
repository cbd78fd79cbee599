"""Small, valid files of the common media types, made on the spot."""

import base64
import io
import random
import struct
import wave
import zlib
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import cache

from a2a_interop._wire.lenient import Json

LARGE_BYTES = 3 * 10**6
_SIDE = 64
"""Pixels. Some models refuse a smaller image."""
_TEXT = "This is a test file."


def _noise(size: int) -> bytes:
    """So that no compression on the way makes a large file small."""
    return random.Random(0).randbytes(size)


def _png(size: int = 0) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    side = int(size**0.5) or _SIDE
    pixels = _noise(side * side) if size else b"\x80" * side * side
    rows = b"".join(b"\0" + pixels[row * side : (row + 1) * side] for row in range(side))
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0))
    return (
        b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows, 1)) + chunk(b"IEND", b"")
    )


def _jpeg() -> bytes:
    """Grey. Each block is two bits: no change of level, and the end of the block."""

    def segment(marker: int, data: bytes) -> bytes:
        return struct.pack(">BBH", 0xFF, marker, len(data) + 2) + data

    one_code = b"\x01" + bytes(16)
    segments = [
        segment(0xE0, b"JFIF\0\x01\x01\0\0\x01\0\x01\0\0"),
        segment(0xDB, b"\0" + b"\x01" * 64),
        segment(0xC0, struct.pack(">BHHB", 8, _SIDE, _SIDE, 1) + b"\x01\x11\0"),
        segment(0xC4, b"\0" + one_code + b"\x10" + one_code),
        segment(0xDA, b"\x01\x01\0\0\x3f\0"),
    ]
    return b"\xff\xd8" + b"".join(segments) + bytes((_SIDE // 8) ** 2 // 4) + b"\xff\xd9"


def _pdf(size: int = 0) -> bytes:
    def stream(data: bytes) -> bytes:
        return b"<</Length %d>>\nstream\n%s\nendstream" % (len(data), data)

    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 100]/Contents 4 0 R"
        b"/Resources<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
        stream(b"BT /F1 18 Tf 20 50 Td (%s) Tj ET" % _TEXT.encode()),
        stream(_noise(size)),
    ]
    document, table = b"%PDF-1.4\n", b"0000000000 65535 f \n"
    for number, body in enumerate(objects, start=1):
        table += b"%010d 00000 n \n" % len(document)
        document += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    count = len(objects) + 1
    trailer = b"trailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % (count, len(document))
    return document + b"xref\n0 %d\n" % count + table + trailer


def _wav(size: int = 0) -> bytes:
    with wave.open(file := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, 48_000, 0, "NONE", ""))
        sound.writeframes(_noise(size) or bytes(48_000))
    return file.getvalue()


_OF_ANY_SIZE: dict[str, Callable[..., bytes]] = {
    "image/png": _png,
    "application/pdf": _pdf,
    "audio/wav": _wav,
}
_SMALL: dict[str, Callable[[], bytes]] = {
    **_OF_ANY_SIZE,
    "image/jpeg": _jpeg,
    "text/csv": lambda: b"item,count\ntest,1\n",
    "text/markdown": lambda: f"# Test\n\n{_TEXT}\n".encode(),
    "text/html": lambda: f"<!doctype html><title>Test</title><p>{_TEXT}</p>\n".encode(),
    "application/xml": lambda: f"<note>{_TEXT}</note>\n".encode(),
}
BINARY = list(_OF_ANY_SIZE)
DATA = "application/json"


def is_among(media_type: str, modes: list[str]) -> bool:
    return any(fnmatchcase(media_type, mode.replace("[", "")) for mode in modes)


def sample_type(mode: str) -> str | None:
    """The type that stands for a mode, which may be a range such as `image/*`."""
    return next((each for each in (*_SMALL, DATA) if is_among(each, [mode])), None)


@cache
def _encoded(media_type: str, size: int) -> str:
    content = _OF_ANY_SIZE[media_type](size) if size else _SMALL.get(media_type, _TEXT.encode)()
    return base64.b64encode(content).decode()


def sample_part(media_type: str, size: int = 0) -> Json:
    """For a type that we cannot make, the bytes are only a stand-in."""
    if media_type == DATA:
        return {"data": {"note": _TEXT, "count": 1, "tags": ["a", "b"]}}
    name = f"test.{media_type.rpartition('/')[2][:10]}"
    return {"raw": _encoded(media_type, size), "mediaType": media_type, "filename": name}
