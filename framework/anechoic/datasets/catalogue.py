"""Where the public data sets come from, and what to keep of each archive."""

import re
from dataclasses import dataclass
from typing import Any

from anechoic.contracts.data import Corpus, Responses


@dataclass(frozen=True)
class Archive:
    """One download."""

    url: str
    keep: str
    """A pattern for the paths to unpack. Its group is the path that they get."""
    credit: str
    into: str = ""
    """The subfolder to unpack into."""
    most_gigabytes: float = 1

    @property
    def file_name(self) -> str:
        """Its name on a mirror."""
        return self.url.rpartition("/")[2]


@dataclass(frozen=True)
class DataSet:
    """A folder of the data folder. It is whole if its `readers` find `count` items in it."""

    archives: tuple[Archive, ...]
    kind: type[Corpus] | type[Responses]
    readers: tuple[Any, ...]
    count: int


def _github(repository: str, commit: str) -> str:
    return f"https://github.com/{repository}/archive/{commit}.tar.gz"


_CONNER_DEVICES = (
    "12in 2-Way Wedge Floor Monitor",
    "Distant Tiny Keyboard Speaker",
    "Laptop 2011 Light Outside",
    "Laptop 2011 Light Speakers",
    "Old Cabinet Gramophone",
    "Portable Cassette Recorder Click Mic In Line Out",
    "Portable Cassette Recorder Click Mic In Speaker Out",
    "Portable Cassette Recorder Sweep Direct In Line Out",
    "Portable Cassette Recorder Sweep Mic In Speaker Out",
    "Smartphone 2020 Speaker Dispersion",
    "Tiny T-Shirt Amplifier Tone 0",
    "Tiny T-Shirt Amplifier Tone 10",
    "Tiny T-Shirt Amplifier Tone 5",
)

_AN4 = Archive(
    _github("cmusphinx/an4", "b567d132f43304e70a2b2eca6077f22255311812"),
    r"[^/]+/(LICENSE|etc/an4[^/]+|wav/.+\.wav)",
    "AN4: Carnegie Mellon University, BSD-style licence (see an4/LICENSE)",
)
_AIR = Archive(
    "https://www.openslr.org/resources/20/air_database_release_1_4.zip",
    r"AIR_1_4/(air_binaural_(?:booth|meeting|office|lecture)_[^/]+\.mat|(?i:licen[sc]e[^/]*))",
    "Aachen AIR 1.4: Jeub, Schäfer and Vary, RWTH Aachen, MIT licence",
)
_LIBRISPEECH = Archive(
    "https://www.openslr.org/resources/12/train-clean-100.tar.gz",
    r"LibriSpeech/(LICENSE\.TXT|train-clean-100/.+)",
    "LibriSpeech train-clean-100, 6 GB: Panayotov, Chen, Povey and Khudanpur, CC BY 4.0",
    most_gigabytes=10,
)
_ADVENTURE_KID = Archive(
    _github("idiap/acoustic-simulator", "492586d78c43ecd35c3e642a431fad123416f492"),
    r"[^/]+/impulse-responses-original/devices/adventure-kid/(?:.+/)?([^/]+\.(?:wav|txt))",
    "Loudspeaker responses: Adventure Kid, CC BY 4.0",
    into="adventurekid",
)
_CONNER = Archive(
    _github("itsmusician/IR-Library", "07cbb6f8779a4a448d02355c355f0cef8916b78d"),
    rf".+/(License\.md|(?:{'|'.join(map(re.escape, _CONNER_DEVICES))})\.wav)",
    "Device responses: Conner's Impulse Response Library, MIT licence",
    into="conner",
)
_AIR_ROOMS = tuple({"name": "air", "room": r} for r in ("booth", "meeting", "office", "lecture"))

DATA_SETS = {
    "an4": DataSet((_AN4,), Corpus, ("an4",), 1078),
    "air": DataSet((_AIR,), Responses, _AIR_ROOMS, 68),
    "librispeech": DataSet((_LIBRISPEECH,), Corpus, ("librispeech",), 201),
    "devices": DataSet((_ADVENTURE_KID, _CONNER), Responses, ("devices",), 49),
}
