"""Reading and writing audio of any length, block by block."""

from anechoic.audio.reading import Audio, audio_files, open_audio, read_speech
from anechoic.audio.recording import BLOCK, SAMPLE_RATE, Recording, Samples
from anechoic.audio.writing import write_audio

__all__ = [
    "BLOCK",
    "SAMPLE_RATE",
    "Audio",
    "Recording",
    "Samples",
    "audio_files",
    "open_audio",
    "read_speech",
    "write_audio",
]
