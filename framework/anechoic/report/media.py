"""Audio and spectrograms that live inside the page."""

import base64
import io
from dataclasses import dataclass

import numpy as np
import soundfile
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from anechoic.audio import SAMPLE_RATE, Samples

MAX_SECONDS = 6
RANGE_DB = 65

_SIZE, _HOP = 384, 128
_RAMP = [
    (12, 14, 36),
    (58, 24, 106),
    (148, 44, 122),
    (228, 82, 94),
    (253, 166, 108),
    (253, 250, 200),
]


@dataclass(frozen=True)
class Clip:
    """The start of a signal, as ``data:`` addresses."""

    audio: str
    spectrogram: str


def data_address(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def clip(samples: Samples) -> Clip:
    """Encode mono samples without loss, at one loudness: the louder of two sounds better."""
    padded = np.pad(samples[: MAX_SECONDS * SAMPLE_RATE], (0, max(_SIZE - len(samples), 0)))
    scale = max(float(padded.std()) / 0.05, float(np.abs(padded).max()) / 0.99) or 1
    audio = io.BytesIO()
    soundfile.write(audio, padded / scale, SAMPLE_RATE, "PCM_16", format="FLAC")
    picture = _spectrogram(padded / scale)
    return Clip(data_address("audio/flac", audio.getvalue()), data_address("image/jpeg", picture))


def _spectrogram(samples: Samples) -> bytes:
    frames = sliding_window_view(samples, _SIZE)[::_HOP] * np.hanning(_SIZE)
    levels = 20 * np.log10(np.abs(np.fft.rfft(frames)) + 1e-9)
    # At the clips' common loudness, speech peaks near 20 dB. One scale keeps them comparable.
    shades = np.clip((levels.T[::-1] - 20) / RANGE_DB + 1, 0, 1) * 255
    stops = np.linspace(0, 255, len(_RAMP))
    palette = np.transpose([np.interp(range(256), stops, part) for part in np.transpose(_RAMP)])
    picture = io.BytesIO()
    Image.fromarray(palette.astype(np.uint8)[shades.astype(np.uint8)]).save(picture, "JPEG")
    return picture.getvalue()
