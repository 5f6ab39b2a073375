"""The text of a file, as UTF-8 with line feeds."""

import codecs
import re
from collections.abc import Generator, Iterator

import numpy as np

from reportgen.errors import InputError
from reportgen.sources.files import File

UNREADABLE_REMEDY = "If it is text, name its encoding with --encoding; if not, save it as CSV, Parquet or xlsx."

_CANDIDATES = ("utf_8", "utf_16", "cp1252")  # in order of preference: more candidates mean more misreads
# Tables are messy as prose goes: at the library's default of 0.2, a column of prices in pounds matches nothing.
_TOLERATED_MESS = 2.0
_SAMPLE_BYTES = 20_000
_WHOLE_CHARACTERS = re.compile(rb"(?s)(?:..)*.[\x00-\x7f]")  # in UTF-16 and in UTF-8
_NUMPY_BYTES = 1 << 18  # slices that stay in the cache
_CR, _LF = 13, 10
_LINE_END = re.compile(rb"\r{0,2}\n|\r")
_ENDS_WITH_RETURN = re.compile(rb"[^\r\n]*+\r++[^\n]")  # the first line
_LONG_LINE = 1 << 16  # bytes


class DecodedText:
    def __init__(self, file: File, encoding: str | None) -> None:
        self.file = file
        self.notes: list[str] = []
        self._encoding = encoding and _checked(encoding)

    def blocks(self, size: int, *, keep_returns: bool = False) -> Generator[bytes]:
        """Never empty, and cut anywhere, even inside a character.

        `keep_returns` leaves a carriage return as it is where it may be part of a cell: among line feeds.
        """
        held, first = b"", True
        for block in self._decoded(size):
            block = (held + block).removeprefix(codecs.BOM_UTF8) if first else held + block
            keep_returns = keep_returns and not (first and _ENDS_WITH_RETURN.match(block))
            first = False
            end = len(block.rstrip(b"\r")) if block.endswith(b"\r") else len(block)
            block, held = block[:end], block[end:][:2]
            is_kept = keep_returns and (b"\n" in block or len(block) < _LONG_LINE)
            if block:
                yield _LINE_END.sub(b"\n", block) if not is_kept and has_bare_returns(block) else block
        if held:
            yield b"\n"

    def blocks_below(self, lines: int, size: int) -> Generator[bytes]:
        """Without the first lines, and with those returns."""
        for block in self.blocks(size, keep_returns=True):
            start = 0
            while lines and (end := _LINE_END.search(block, start)):
                lines, start = lines - 1, end.end()
            if not lines and start < len(block):
                yield block[start:]

    def decode(self, data: bytes) -> str:
        try:
            return data.decode()
        except UnicodeDecodeError:
            raise self.undecodable() from None

    def _decoded(self, size: int) -> Iterator[bytes]:
        decoder = None
        with self.file.open() as stream:
            try:
                while block := stream.read(size):
                    if self._encoding is None and not block.isascii():
                        block += stream.read(_SAMPLE_BYTES + 2)  # so that the sample does not end with the block
                        self._encoding = self._choose(block)
                    if self._encoding in (None, "utf-8"):
                        yield block
                    else:
                        decoder = decoder or codecs.getincrementaldecoder(self._encoding)()
                        yield decoder.decode(block).encode()
                if decoder:
                    yield decoder.decode(b"", final=True).encode()
            except UnicodeError:
                raise self.undecodable() from None

    def _choose(self, block: bytes) -> str:
        from charset_normalizer import from_bytes

        matches = from_bytes(
            _sample(block), cp_isolation=list(_CANDIDATES), threshold=_TOLERATED_MESS, preemptive_behaviour=False
        )
        fitting = [name for name in _CANDIDATES if any(name in match.could_be_from_charset for match in matches)]
        if not fitting:
            raise self.undecodable()
        if fitting[0] == "cp1252":
            self.notes.append("The text is not UTF-8, so Windows-1252 was assumed. --encoding sets another encoding.")
        elif fitting[0] == "utf_16":
            self.notes.append("The text was read as UTF-16.")
        return codecs.lookup(fitting[0]).name

    def undecodable(self) -> InputError:
        tried = self._encoding or "UTF-8, UTF-16 or Windows-1252"
        return InputError(f"It is not all {tried} text. {UNREADABLE_REMEDY}")


def count_byte(data: bytes, byte: int) -> int:
    """Several times faster than bytes.count."""
    array = np.frombuffer(data, np.uint8)
    return sum(int(np.count_nonzero(array[at : at + _NUMPY_BYTES] == byte)) for at in range(0, len(data), _NUMPY_BYTES))


def has_bare_returns(block: bytes) -> bool:
    if b"\r" not in block:
        return False
    array = np.frombuffer(block, np.uint8)
    pieces = (array[at : at + _NUMPY_BYTES + 1] for at in range(0, len(block), _NUMPY_BYTES))
    return any(((piece[:-1] == _CR) & (piece[1:] != _LF)).any() for piece in pieces)


def _sample(block: bytes) -> bytes:
    """Whole characters, from just before the first that is not ASCII."""
    start = max(0, int((np.frombuffer(block, np.uint8) > 127).argmax()) - 100)
    whole = _WHOLE_CHARACTERS.match(block, start, start + _SAMPLE_BYTES)
    return whole[0] if whole and len(block) > start + _SAMPLE_BYTES else block[start:]


def _checked(encoding: str) -> str:
    try:
        "".encode(encoding)
        b"a".decode(encoding, "ignore")
    except (LookupError, ValueError):
        raise InputError(f"--encoding: {encoding!r} is not known. Use a name like utf-8, cp1251 or gbk.") from None
    return codecs.lookup(encoding).name
