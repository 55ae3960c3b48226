"""The Aachen Impulse Response database."""

from itertools import product
from pathlib import Path
from typing import Literal, Self

from pydantic import model_validator

from anechoic import AnechoicError, Response, Responses, require_data
from anechoic_plugins.responses.prepare import prepare

_RATE = 48_000
_POSITIONS = {"booth": 3, "meeting": 5, "office": 3, "lecture": 6}


class Air(Responses):
    """Measured rooms of Aachen AIR: both channels, with and without the dummy head."""

    name = "air"

    room: Literal["booth", "meeting", "office", "lecture"]
    """The room. Their T60s are 0.3, 0.35, 0.62 and 0.88 s."""
    positions: tuple[int, ...] = ()
    """Positions, counted from the nearest as 1. The rooms have 3, 5, 3 and 6. Default: all."""

    @model_validator(mode="after")
    def _check_positions(self) -> Self:
        last = _POSITIONS[self.room]
        for position in self.positions:
            if not 1 <= position <= last:
                raise ValueError(f"{self.room} has positions 1 to {last}, not {position}")
        return self

    def load(self, data: Path) -> list[Response]:
        positions = sorted(set(self.positions)) or range(1, _POSITIONS[self.room] + 1)
        paths = [
            require_data(data, "air", f"air_binaural_{self.room}_{channel}_{head}_{position}.mat")
            for channel, head, position in product((0, 1), (0, 1), positions)
        ]
        return [_read(path) for path in paths]


def _read(path: Path) -> Response:
    from scipy.io import loadmat

    try:
        samples = loadmat(path)["h_air"].ravel()
    except Exception as error:  # loadmat has no one error for a damaged file.
        raise AnechoicError(f"{path}: is damaged ({error})") from None
    return prepare(path.stem, samples, _RATE)
