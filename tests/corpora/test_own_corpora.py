import csv
import io
import json
import unicodedata
from pathlib import Path

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from anechoic import AnechoicError, Corpus, normalise_words

CLEAN = """\
audio,words,speaker,start,end
clips/é.wav,"Öffne, bitte",010,,
clips/b.wav,no,anna,0.25,1.5
"""
MEANT = [("é.wav", ("öffne", "bitte"), "010", 0, None), ("b.wav", ("no",), "anna", 0.25, 1.5)]


def write(folder, files):
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if text is None:
            soundfile.write(path, np.linspace(0, 0.5, 16000), 8000, format="WAV")
        else:
            path.write_bytes(text if isinstance(text, bytes) else text.encode())


@pytest.fixture
def folder(tmp_path):
    write(tmp_path, {"clips/é.wav": None, "clips/b.wav": None})
    return tmp_path


def read(name, path, **options):
    utterances = Corpus.create(name, path=path, **options).utterances(Path())
    return [(u.audio.name, u.words, u.speaker, u.start, u.end) for u in utterances]


def manifest(folder, text, name="m.csv"):
    write(folder, {name: text})
    return read("manifest", folder / name)


def semicolons(text):
    return text.replace(",", ";").replace("Öffne;", "Öffne,")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "sep=;\n" + semicolons(CLEAN).replace("0.25;1.5", "0,25;1,500"),
        semicolons(CLEAN).replace(";", "\t"),
        CLEAN.replace("audio,words,speaker,start", " Audio ,TEXT,Speaker ID,Start (s)"),
        "Audio, as recorded in May\n\n" + CLEAN.replace("\n", "\n,,,,\n\n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace(",", ", ").replace("/", "\\"),
        CLEAN.replace("0.25,1.5", "00:00:00.250,0:01.5"),
        CLEAN.replace("end", "duration").replace("1.5", "1.25"),
        CLEAN.replace("clips/b", "audio,words,speaker,start,end\nclips/b"),
        unicodedata.normalize("NFD", CLEAN.replace("Öffne, bitte", "ÖFFNE  –\nbitte!")),
    ],
)
def test_a_manifest_reads_the_same_however_it_was_saved(folder, text):
    assert manifest(folder, text) == MEANT


def test_json_lines_read_the_same(folder):
    rows = [
        {"audio": "clips/é.wav", "words": ["Öffne", "bitte"], "speaker": "010", "end": None},
        {
            "audio_filepath": "clips/b.wav",
            "text": "no",
            "speaker": "anna",
            "offset": 0.25,
            "duration": 1.25,
            "more": {},
        },
    ]
    assert manifest(folder, "\r\n\r\n".join(map(json.dumps, rows)), "m.jsonl") == MEANT


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.encode("cp1252"), ":2: is not UTF-8"),
        (CLEAN.encode("utf-16"), "is not UTF-8"),
        ("", "no header"),
        (CLEAN.split("\n")[0], "no utterances"),
        (CLEAN.replace("speaker", "speeker"), ":1: the column 'speeker'.*speaker"),
        (CLEAN.replace("start", "start_ms"), ":1: the column 'start_ms'.*seconds"),
        (CLEAN.replace("speaker", "room"), ":1: no column is called speaker"),
        (CLEAN.replace("end", "words"), ":1: 'words' and 'words'"),
        (CLEAN.replace('"', ""), ":2: the row has more cells"),
        (CLEAN.replace('bitte"', "bitte"), ":2: check the row's quotation marks"),
        (CLEAN.replace("anna", ""), ":3: the row has no speaker"),
        (CLEAN.replace("b.wav", "c.wav"), ":3: there is no audio file 'clips/c.wav'"),
        (CLEAN.replace("1.5", "0.1"), ":3: the end"),
        (CLEAN.replace("1.5", "nan"), ":3: 'nan' is not a time"),
        (CLEAN.replace("1.5", '"1,500"'), ":3: the time '1,500' is ambiguous"),
        (CLEAN + "clips/é.wav,yes,bob\n", ":4: repeats the audio of .*:2"),
    ],
)
def test_an_unclear_manifest_is_refused_with_its_line(folder, text, cause):
    with pytest.raises(AnechoicError, match=cause):
        manifest(folder, text)


def test_a_workbook_and_a_huge_file_are_refused_unread(folder):
    with pytest.raises(AnechoicError, match="save its sheet as CSV"):
        manifest(folder, b"PK\x03\x04", "m.xlsx")
    with (folder / "huge.csv").open("wb") as file:
        file.truncate(200 << 20)
    with pytest.raises(AnechoicError, match="200 MB; the limit"):
        read("manifest", folder / "huge.csv")


def test_one_speaker_in_two_spellings_is_one_speaker(folder):
    found = manifest(folder, CLEAN.replace("010", "ANNA. "))
    assert [speaker for _, _, speaker, *_ in found] == ["ANNA.", "ANNA."]


def test_whatever_a_spreadsheet_writes_is_read_back(folder):
    text = st.text(st.sampled_from("ab É,;\"'|=\n"), max_size=12).map("x{}x".format)

    @given(text, st.sampled_from(",;|"), st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]))
    def check(words, delimiter, quoting):
        table = io.StringIO()
        rows = [["words", "audio", "speaker"], [words, "clips/b.wav", "=1+1"]]
        csv.writer(table, delimiter=delimiter, quoting=quoting).writerows(rows)
        assert manifest(folder, table.getvalue()) == [
            ("b.wav", normalise_words(words), "=1+1", 0, None)
        ]

    check()


@pytest.mark.parametrize("name", ["m.csv", "m.jsonl"])
def test_a_mistyped_manifest_gives_utterances_or_an_error(folder, name):
    intact = CLEAN if name == "m.csv" else '{"audio": "clips/b.wav", "speaker": 1, "start": 0.5}'
    slips = st.text(
        st.sampled_from('",;\t\n\0{}[]:.-e9~/\\') | st.characters(codec="utf-8"), max_size=3
    )

    @given(st.dictionaries(st.integers(0, len(intact) - 1), slips, max_size=3))
    def check(changes):
        try:
            found = manifest(folder, "".join(changes.get(i, c) for i, c in enumerate(intact)), name)
        except AnechoicError:
            return
        assert all(speaker and 0 <= start < (end or np.inf) for *_, speaker, start, end in found)

    check()


def test_a_folder_has_a_speaker_per_subfolder_and_transcripts_beside(tmp_path, caplog):
    files = {"bo/day 1/1.WAV": None, "bo/day 1/1.txt": "\ufeffLight, on!\r\n", "al/2.wav": None}
    write(tmp_path, files)
    assert read("folder", tmp_path) == [
        ("2.wav", None, "al", 0, None),
        ("1.WAV", ("light", "on"), "bo", 0, None),
    ]
    assert "no transcript for 1, such as 'al/2'" in caplog.text


def test_a_flat_folder_is_one_speaker_unless_a_layout_says_more(tmp_path):
    write(tmp_path, {"light-on_al_0.wav": None, "off_bo_1.wav": None})
    assert len({speaker for _, _, speaker, *_ in read("folder", tmp_path)}) == 1
    found = read("folder", tmp_path, layout="{words}_{speaker}_*")
    assert [row[1:3] for row in found] == [(("light", "on"), "al"), (("off",), "bo")]
    with pytest.raises(AnechoicError, match="does not fit"):
        read("folder", tmp_path, layout="{speaker}/*")
    with pytest.raises(AnechoicError, match="may hold"):
        read("folder", tmp_path, layout="{speeker}")


KALDI = {
    "data/all/wav.scp": "r1 clips/é.wav\r\nr2\t../../clips/b.wav\r\n",
    "data/all/segments": "u1 r1 0 -1\nu2 r2 0.25 1.5\n",
    "data/all/text": "u2 NO\nu1 ÖFFNE BITTE\n",
    "data/all/utt2spk": "u1 010\n\nu2 anna",
}


def test_a_kaldi_folder_is_read(folder):
    write(folder, KALDI)
    assert read("kaldi", folder / "data/all") == MEANT
    part = Corpus.create("kaldi", path=folder / "data/all").utterances(Path())[1].load()
    assert len(part) == 20000
    np.testing.assert_allclose(part[10000], 0.5 * 0.875 / 2, rtol=0, atol=1e-3)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("wav.scp", "r1 touch ran |\n", "wav.scp:1: is a command"),
        ("text", "u1 a\n", "text: has no line for 'u2'"),
        ("text", "u1 a\nu2 b\nu3 c\n", "segments: has no line for 'u3'"),
        ("utt2spk", "u1 a\nu1 b\n", "utt2spk:2: repeats 'u1'"),
        ("segments", "u1 r9 0 1\n", "segments:1: wav.scp has no recording 'r9'"),
        ("segments", "u1 r1 0\n", "segments:1: expected"),
    ],
)
def test_a_faulty_kaldi_folder_is_refused(folder, monkeypatch, name, text, cause):
    monkeypatch.chdir(folder)
    write(folder, KALDI | {f"data/all/{name}": text})
    with pytest.raises(AnechoicError, match=cause):
        read("kaldi", folder / "data/all")
    assert not (folder / "ran").exists()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("  Don’t STOP,  'now'! ", "don't stop now"),
        ("¿Qué?\u00a0Cafe\u0301…", "qué café"),
        ("STRASSE Straße", "strasse strasse"),
        ("twenty-one, 3.5 %.", "twenty one 3.5 %"),
        ("नमस्ते। दुनिया", "नमस्ते दुनिया"),
        ("打开，灯。ＯＫ", "打开 灯 ok"),
        ("İYİ so\u00adft", "iyi soft"),
    ],
)
def test_words_have_one_form(text, words):
    assert normalise_words(text) == tuple(words.split())


@given(st.text())
def test_normalising_twice_changes_nothing(text):
    words = normalise_words(text)
    assert normalise_words(" ".join(words)) == words
