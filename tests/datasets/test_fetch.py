"""Fetching, from a server on loopback that holds small archives in the publishers' layouts."""

import io
import tarfile
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import product

import numpy as np
import pytest
import soundfile
from scipy.io import savemat

from anechoic import Corpus, Responses
from anechoic.datasets.catalogue import DATA_SETS


def wav():
    file = io.BytesIO()
    soundfile.write(file, np.linspace(0.5, 0, 800), 16000, format="WAV")
    return file.getvalue()


def tar(members):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w:gz", compresslevel=0) as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            if isinstance(content, str):
                info.type, info.linkname, content = tarfile.SYMTYPE, content, b""
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return file.getvalue()


AN4 = {
    "an4-b567/LICENSE": b"terms",
    "an4-b567/etc/an4_train.fileids": b"an4_clstk/mb/one\n",
    "an4-b567/etc/an4_train.transcription": b"<s> YES </s> (one)\n",
    "an4-b567/etc/an4_test.fileids": b"an4test_clstk/fa/two\n",
    "an4-b567/etc/an4_test.transcription": b"GO ON (two)\n",
    "an4-b567/wav/an4_clstk/mb/one.wav": wav(),
    "an4-b567/wav/an4test_clstk/fa/two.wav": wav(),
}


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        content = self.server.files.get(self.path[1:])
        if content is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", len(content) + self.server.withheld)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setitem(DATA_SETS, "an4", replace(DATA_SETS["an4"], count=2))
    with HTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.files, server.withheld = {}, 0
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def fetch(cli, server, tmp_path):
    def run(name, *contents):
        names = [archive.file_name for archive in DATA_SETS[name].archives]
        server.files = dict(zip(names, contents, strict=False))
        mirror = f"http://127.0.0.1:{server.server_port}"
        return cli("data", "fetch", name, "--data", tmp_path / "data", "--mirror", mirror)

    return run


def test_a_corpus_arrives_with_its_licence_and_is_not_fetched_twice(fetch, tmp_path):
    result = fetch("an4", tar(AN4))
    assert result.stdout == f"{tmp_path / 'data/an4'}\n"
    assert "BSD" in result.stderr
    assert [path.name for path in (tmp_path / "data").iterdir()] == ["an4"]
    utterances = Corpus.create("an4").utterances(tmp_path / "data")
    assert [(u.speaker, u.words) for u in utterances] == [("fa", ("go", "on")), ("mb", ("yes",))]
    assert fetch("an4").returncode == 0


def test_a_broken_copy_is_mended_and_other_files_stay(fetch, tmp_path):
    fetch("an4", tar(AN4))
    (tmp_path / "data/an4/wav/an4_clstk/mb/one.wav").write_bytes(b"")
    (tmp_path / "data/an4/notes.txt").write_text("mine")
    assert fetch("an4", tar(AN4)).returncode == 0
    assert (tmp_path / "data/an4/wav/an4_clstk/mb/one.wav").read_bytes() == wav()
    assert (tmp_path / "data/an4/notes.txt").read_text() == "mine"


def test_rooms_arrive_from_a_zip_file(fetch, tmp_path):
    response, file = io.BytesIO(), io.BytesIO()
    savemat(response, {"h_air": [[0, 1, 0.5]]})
    with zipfile.ZipFile(file, "w") as archive:
        rooms = ["booth", "meeting", "office", "lecture", "stairway"]
        for fields in product(rooms, "01", "01", "123456"):
            archive.writestr(f"AIR_1_4/air_binaural_{'_'.join(fields)}.mat", response.getvalue())
    assert fetch("air", file.getvalue()).returncode == 0
    assert len(Responses.create("air", room="lecture").load(tmp_path / "data")) == 24


def test_devices_arrive_from_two_publishers_without_their_other_files(fetch, monkeypatch, tmp_path):
    monkeypatch.setitem(DATA_SETS, "devices", replace(DATA_SETS["devices"], count=2))
    devices = "acoustic-simulator-4925/impulse-responses-original/devices"
    first = {f"{devices}/adventure-kid/AK-SPKRS_001.wav": wav(), f"{devices}/other/a.wav": wav()}
    second = {f"IR-Library-07cb/Speakers/{n}.wav": wav() for n in ("Old Cabinet Gramophone", "b")}
    assert fetch("devices", tar(first), tar(second)).returncode == 0
    found = [path.relative_to(tmp_path).as_posix() for path in sorted(tmp_path.rglob("*.wav"))]
    assert found == [
        "data/devices/adventurekid/AK-SPKRS_001.wav",
        "data/devices/conner/Old Cabinet Gramophone.wav",
    ]


def flipped(content):
    index = content.index(b"terms")
    return content[:index] + b"T" + content[index + 1 :]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "404"),
        (b"<html>Please sign in</html>", "damaged"),
        (tar(AN4)[:5000], "damaged"),
        (flipped(tar(AN4)), "damaged"),
        (tar(dict(list(AN4.items())[:-1])), "two.wav is missing"),
        (tar(AN4 | {"an4-b567/wav/an4_clstk/mb/one.wav": wav()[:900]}), "cut off"),
        (tar(AN4 | {"an4-b567/wav/../../../../out.wav": b"x"}), "leads out"),
    ],
    ids=["absent", "page", "cut", "flipped", "incomplete", "bad audio", "escaping"],
)
def test_a_bad_download_leaves_nothing(fetch, tmp_path, content, cause):
    result = fetch("an4", content)
    assert result.returncode == 1
    assert cause in result.stderr
    assert list(tmp_path.rglob("*")) == [tmp_path / "data"]


def test_a_dropped_connection_leaves_nothing(fetch, server, tmp_path):
    server.withheld = 1000
    assert "download of http://127.0.0.1" in fetch("an4", tar(AN4)).stderr
    assert list(tmp_path.rglob("*")) == [tmp_path / "data"]


def test_links_are_not_unpacked(fetch, tmp_path):
    link = {"an4-b567/wav/link.wav": str(tmp_path), "an4-b567/wav/link.wav/out.wav": b"x"}
    assert fetch("an4", tar(AN4 | link)).returncode == 0
    assert not (tmp_path / "out.wav").exists()


def test_an_archive_past_its_size_is_refused(fetch, monkeypatch):
    small = replace(DATA_SETS["an4"].archives[0], most_gigabytes=1e-6)
    monkeypatch.setitem(DATA_SETS, "an4", replace(DATA_SETS["an4"], archives=(small,)))
    assert "unpacks to more than" in fetch("an4", tar(AN4)).stderr


def test_an_unknown_name_lists_the_known_ones(cli, tmp_path):
    result = cli("data", "fetch", "timit", "--data", tmp_path, "--mirror", tmp_path)
    assert "try an4, air" in result.stderr
