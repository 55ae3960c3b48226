"""What users would write in place of our commands: ``python _peers.py NAME FILE_OR_FOLDER``.

Each imports only what it needs. Long files go in pieces, as neither peer bounds its memory.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

RATE = 16_000
PIECE = 20 * RATE


def pieces(source: Path, dtype: str) -> Iterator:
    import soundfile

    for path in sorted(source.glob("*.wav")) or [source]:
        samples, rate = soundfile.read(path, dtype=dtype)
        if rate != RATE:
            import soxr

            samples = soxr.resample(samples, rate, RATE)
        yield from (samples[start : start + PIECE] for start in range(0, len(samples), PIECE))


def pocketsphinx(source: Path) -> None:
    from pocketsphinx import Decoder

    digits = "zero|oh|one|two|three|four|five|six|seven|eight|nine"
    decoder = Decoder(lm=None, wip=1e-2, bestpath=False, loglevel="FATAL")
    decoder.add_jsgf_string("digits", f"#JSGF V1.0; grammar g; public <s> = ({digits})+;")
    decoder.activate_search("digits")
    for samples in pieces(source, "int16"):
        decoder.start_utt()
        decoder.process_raw(samples.tobytes(), full_utt=True)
        decoder.end_utt()
        print(decoder.hyp() and decoder.hyp().hypstr)


def dereverberated(samples):
    """nara_wpe as its own examples use it."""
    from nara_wpe.utils import istft, stft
    from nara_wpe.wpe import wpe

    spectra = stft(samples[None], size=512, shift=128).transpose(2, 0, 1)
    drier = wpe(spectra, taps=40, delay=3, iterations=3)
    return istft(drier.transpose(1, 2, 0), size=512, shift=128)[0]


def nara_wpe(source: Path) -> None:
    import soundfile

    for samples in pieces(source, "float64"):
        soundfile.write("nara_wpe.wav", dereverberated(samples), RATE)


if __name__ == "__main__":
    {"pocketsphinx": pocketsphinx, "nara_wpe": nara_wpe}[sys.argv[1]](Path(sys.argv[2]))
