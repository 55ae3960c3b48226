"""Speaks with espeak-ng. Run as a script: JSON requests in, 16-bit samples out.

The library keeps state from one utterance to the next and cannot be reset, so only a fresh
process gives the same sound twice.
"""

import ctypes
import json
import sys
from collections.abc import Iterable, Iterator
from typing import Any

RATE = 22_050
LENGTH_BYTES = 4
"""Each utterance is preceded by its size in bytes, as a little-endian number this long."""

_SYNCHRONOUS, _BY_CHARACTER, _UTF8 = 2, 1, 1
_PARAMETERS = {"speed": 1, "volume": 2, "pitch": 3, "range": 4, "gap": 7}


def _speak(library: str, voices: str, requests: Iterable[dict[str, Any]]) -> Iterator[bytes]:
    espeak = ctypes.CDLL(library)
    chunks: list[bytes] = []

    def collect(samples: int, count: int, _events: int) -> int:
        chunks.append(ctypes.string_at(samples, 2 * count) if count else b"")
        return 0

    signature = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)
    callback = signature(collect)
    if espeak.espeak_Initialize(_SYNCHRONOUS, 1000, voices.encode(), 0) != RATE:
        sys.exit("it did not start")
    espeak.espeak_SetSynthCallback(callback)
    espeak.espeak_ng_SetRandSeed(ctypes.c_long(1))
    for request in requests:
        if espeak.espeak_SetVoiceByName(request["voice"].encode()):
            sys.exit(f"it has no voice {request['voice']!r}")
        for name, number in _PARAMETERS.items():
            espeak.espeak_SetParameter(number, request[name], 0)
        text = request["text"].encode()
        size = ctypes.c_size_t(len(text) + 1)
        espeak.espeak_Synth(text, size, 0, _BY_CHARACTER, 0, _UTF8, None, None)
        yield b"".join(chunks)
        chunks.clear()


if __name__ == "__main__":
    for sound in _speak(*json.load(sys.stdin)):
        sys.stdout.buffer.write(len(sound).to_bytes(LENGTH_BYTES, "little") + sound)
