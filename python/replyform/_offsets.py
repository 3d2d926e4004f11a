"""The library counts bytes of UTF-8, and Python counts code points."""

from __future__ import annotations

from itertools import accumulate

_BLOCK = 4096
_CONTINUATION = bytes(range(0x80, 0xC0))


def _characters(utf8: bytes) -> int:
    return len(utf8.translate(None, _CONTINUATION))


class Offsets:
    """Turns byte offsets into indices of one text, each in a time that does not grow with it."""

    def __init__(self, text: str) -> None:
        self._utf8 = b"" if text.isascii() else text.encode(errors="surrogatepass")
        blocks = (self._utf8[at : at + _BLOCK] for at in range(0, len(self._utf8), _BLOCK))
        self._before_block = list(accumulate(map(_characters, blocks), initial=0))

    def index(self, byte: int) -> int:
        if not self._utf8:
            return byte
        block = byte // _BLOCK
        return self._before_block[block] + _characters(self._utf8[block * _BLOCK : byte])

    def span(self, span: dict[str, int]) -> tuple[int, int]:
        return self.index(span["start"]), self.index(span["end"])
