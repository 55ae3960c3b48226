"""What libsndfile does not tell.

Without complaint, it reads what is left of a cut-off file, and only the first of joined ones.
"""

import re
from pathlib import Path

_SIZE_MISMATCH = re.compile(r"^ *(?:data|SSND|Data Size|riff) *: (\d+) \(should be (\d+)\)", re.M)
_LONGEST_OGG_PAGE = 65_307
_OGG_PAGE_HEADER = 27
_OGG_SERIAL = slice(14, 18)
# A frame's sync and side information; flags that announce both counts; the frames; the bytes.
_XING = re.compile(rb"\xff.{12,37}(?:Xing|Info)\0\0\0[\x03\x07\x0b\x0f].{4}(.{4})", re.S)


def is_cut_off(path: Path, major: str, length: int, log: str) -> bool:
    """Whether a file ends early, given the format, the length and the log of libsndfile."""
    if major == "NIST":
        with path.open("rb") as file:
            claim = re.search(rb"sample_count -i (\d+)", file.read(1024))
        return claim is not None and int(claim[1]) > length
    if major == "OGG":
        return not _is_whole(_last_page(path))
    if major == "RF64":
        return "does not match value from 'ds64'" in log
    sizes = [(int(claimed), int(found)) for claimed, found in _SIZE_MISMATCH.findall(log)]
    return any(claimed > found + 1 and not _is_placeholder(claimed) for claimed, found in sizes)


def _is_placeholder(size: int) -> bool:
    """Whether it is a size that programs write to a pipe, where they cannot know the real one."""
    return any(abs(size - limit) <= 1 << 16 for limit in (2**31, 2**32))


def _last_page(ogg: Path) -> bytes:
    with ogg.open("rb") as file:
        file.seek(max(0, ogg.stat().st_size - _LONGEST_OGG_PAGE))
        _, mark, rest = file.read().rpartition(b"OggS\0")
    return mark + rest


def _is_whole(page: bytes) -> bool:
    if len(page) < _OGG_PAGE_HEADER:
        return False
    body = _OGG_PAGE_HEADER + page[_OGG_PAGE_HEADER - 1]
    return len(page) >= body + sum(page[_OGG_PAGE_HEADER:body])


def ogg_is_joined(path: Path) -> bool:
    """Whether the file ends in another stream than its first."""
    with path.open("rb") as file:
        return file.read(_OGG_PAGE_HEADER)[_OGG_SERIAL] != _last_page(path)[_OGG_SERIAL]


def mp3_surplus(path: Path) -> int | None:
    """How many more bytes an MP3 has than its first frame states.

    None if it states no length, so that libsndfile's is a guess, or is no MP3.
    """
    with path.open("rb") as file:
        head, start = file.read(10), 0
        if head.startswith(b"ID3"):
            start = 10 + sum(byte << 7 * place for place, byte in enumerate(reversed(head[6:])))
        file.seek(start)
        if not (stated := _XING.match(file.read(64))):
            return None
    surplus = path.stat().st_size - int.from_bytes(stated[1])
    return surplus if surplus < 0 else max(0, surplus - start)  # Some encoders count the tag.
