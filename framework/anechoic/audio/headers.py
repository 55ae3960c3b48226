"""What libsndfile does not tell: it reads what is left of a cut-off file without complaint."""

import os
import re
from pathlib import Path

_SIZE_MISMATCH = re.compile(r"^ *(?:data|SSND|Data Size|riff) *: (\d+) \(should be (\d+)\)", re.M)
_LONGEST_OGG_PAGE = 65_307
_OGG_PAGE_HEADER = 27


def is_cut_off(path: Path, major: str, length: int, log: str) -> bool:
    """Whether a file ends early, given the format, the length and the log of libsndfile."""
    if major == "NIST":
        with path.open("rb") as file:
            claim = re.search(rb"sample_count -i (\d+)", file.read(1024))
        return claim is not None and int(claim[1]) > length
    if major == "OGG":
        return _ends_inside_a_page(path)
    if major == "RF64":
        return "does not match value from 'ds64'" in log
    sizes = [(int(claimed), int(found)) for claimed, found in _SIZE_MISMATCH.findall(log)]
    return any(claimed > found + 1 and not _is_placeholder(claimed) for claimed, found in sizes)


def _is_placeholder(size: int) -> bool:
    """Whether it is a size that programs write to a pipe, where they cannot know the real one."""
    return any(abs(size - limit) <= 1 << 16 for limit in (2**31, 2**32))


def _ends_inside_a_page(ogg: Path) -> bool:
    with ogg.open("rb") as file:
        file.seek(max(0, ogg.stat().st_size - _LONGEST_OGG_PAGE))
        _, mark, rest = file.read().rpartition(b"OggS\0")
    page = mark + rest
    if len(page) < _OGG_PAGE_HEADER:
        return True
    body = _OGG_PAGE_HEADER + page[_OGG_PAGE_HEADER - 1]
    return len(page) < body + sum(page[_OGG_PAGE_HEADER:body])


def mp3_states_length(path: Path) -> bool:
    """Whether the first frame counts the others. If not, libsndfile's length is a guess."""
    with path.open("rb") as file:
        head = file.read(10)
        if head.startswith(b"ID3"):
            tag_size = sum(byte << 7 * place for place, byte in enumerate(reversed(head[6:])))
            file.seek(tag_size, os.SEEK_CUR)
        return re.search(rb"Xing|Info", file.read(64)) is not None
