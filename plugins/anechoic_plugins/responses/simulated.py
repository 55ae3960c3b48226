"""Simulated shoebox rooms."""

import importlib.util
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, NonNegativeInt, model_validator

from anechoic import SAMPLE_RATE, Response, Responses, import_extra
from anechoic_plugins.responses.prepare import prepare

Metres = Annotated[float, Field(ge=2, le=50)]

_SPEED_OF_SOUND = 343
_SABINE = 0.161
_WALL_CLEARANCE = 0.5
_EARLY_SECONDS = 0.08


class Simulated(Responses):
    """A shoebox room: 80 ms of image sources from pyroomacoustics, then a diffuse tail."""

    name = "simulated"
    generated = True

    t60: float = Field(default=0.5, ge=0.1, le=5)
    """The reverberation time in seconds."""
    size: tuple[Metres, Metres, Metres] = (6, 5, 3)
    """Length, width and height in metres."""
    distance: float = Field(default=2, ge=0.1)
    """From the speaker to the microphone, in metres."""
    positions: tuple[NonNegativeInt, ...] = Field(default=(1, 2, 3, 4), min_length=1)
    """Any numbers. Each stands for one random placement, so give training and test their own."""

    @model_validator(mode="after")
    def _check_distance(self) -> Self:
        longest = np.hypot(*self._floor())
        if self.distance > longest:
            raise ValueError(f"the longest distance that fits in this room is {longest:.2f} m")
        return self

    def check_installed(self) -> None:
        if not importlib.util.find_spec("pyroomacoustics"):  # Importing it takes a second.
            import_extra("pyroomacoustics", extra="rooms")

    def load(self, data: Path) -> list[Response]:
        room = "x".join(f"{side:g}" for side in self.size)
        stem = f"simulated_{room}_{self.t60:g}s_{self.distance:g}m"
        return [prepare(f"{stem}_{p}", self._simulate(p), SAMPLE_RATE) for p in self.positions]

    def _floor(self) -> NDArray[np.float64]:
        return np.array([side - 2 * _WALL_CLEARANCE for side in self.size[:2]])

    def _placement(self, rng: np.random.Generator) -> NDArray[np.float64]:
        """Where the speaker and the microphone are, shape ``(2, 3)``."""
        floor = self._floor()
        along, across = (floor / self.distance).clip(max=1)
        angle = np.interp(rng.random(), (0, 1), (np.arccos(along), np.arcsin(across)))
        step = self.distance * np.array([np.cos(angle), np.sin(angle)])
        speaker = _WALL_CLEARANCE + rng.random(2) * (floor - step)
        return np.column_stack([[speaker, speaker + step], np.full(2, rng.uniform(1.1, 1.7))])

    def _simulate(self, position: int) -> NDArray[np.float64]:
        pra = import_extra("pyroomacoustics", extra="rooms")
        from scipy import signal

        rng = np.random.default_rng(position)
        size = np.array(self.size, float)
        seconds = self.distance / _SPEED_OF_SOUND + _EARLY_SECONDS
        volume_per_area = 1 / (2 * (1 / size).sum())
        absorption = 1 - np.exp(-_SABINE * volume_per_area / self.t60)  # Eyring's formula.
        order = int(_SPEED_OF_SOUND * seconds * np.linalg.norm(1 / size)) + 3
        room = pra.ShoeBox(size, SAMPLE_RATE, materials=pra.Material(absorption), max_order=order)
        speaker, microphone = self._placement(rng)
        room.add_source(speaker).add_microphone(microphone).compute_rir()

        # Images are all positive, and pile up into a rumble that no loudspeaker would excite.
        high_pass = signal.butter(2, 60, "highpass", fs=SAMPLE_RATE, output="sos")
        early = signal.sosfilt(high_pass, room.rir[0][0])[: round(seconds * SAMPLE_RATE)]
        # Images all the way down would take a thousand times as long, and miss the T60.
        time = np.arange(round((seconds + self.t60) * SAMPLE_RATE)) / SAMPLE_RATE
        response = rng.standard_normal(len(time)) * 1e-3 ** (time / self.t60)
        overlap = slice(len(early) - round(_EARLY_SECONDS / 2 * SAMPLE_RATE), len(early))
        response *= np.diff(early[overlap]).std() / np.diff(response[overlap]).std()
        response[: len(early)] = early
        return np.asarray(response)
