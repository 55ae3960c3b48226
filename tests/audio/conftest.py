from fractions import Fraction

import numpy as np
import pytest


@pytest.fixture(scope="session")
def sound():
    """Make a syllable-like sound: bursts of harmonics below 3 kHz, the same at any rate."""

    def make(seconds=2.0, rate=16000, seed=0):
        rng = np.random.default_rng(seed)
        time = np.arange(round(seconds * rate)) / rate
        pitch, syllables = rng.uniform(100, 200), rng.uniform(1.5, 4)
        voice = sum(np.sin(2 * np.pi * k * pitch * time + k * k) / k for k in range(1, 15))
        return (0.2 * voice * np.sin(np.pi * syllables * time) ** 4).astype(np.float32)

    return make


@pytest.fixture(scope="session")
def encode():
    """Write mono samples with FFmpeg, optionally beside a picture."""
    av = pytest.importorskip("av")

    def write(path, samples, rate=16000, *, codec="aac", picture=False, variable=False, **options):
        with av.open(str(path), "w", options=options) as output:
            output.metadata["title"] = "Mémo"
            audio = output.add_stream(codec, rate=rate, layout="mono")
            if variable:
                audio.codec_context.qscale, audio.codec_context.global_quality = True, 472
            if picture:
                video = output.add_stream("mpeg4", rate=10, width=32, height=32)
                for index in range(10 * len(samples) // rate):
                    shade = np.full((32, 32, 3), 10 * index % 256, np.uint8)
                    output.mux(video.encode(av.VideoFrame.from_ndarray(shade, format="rgb24")))
                output.mux(video.encode(None))
            frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
            frame.rate, frame.pts, frame.time_base = rate, 0, Fraction(1, rate)
            output.mux(audio.encode(frame))
            output.mux(audio.encode(None))
        return path

    return write
