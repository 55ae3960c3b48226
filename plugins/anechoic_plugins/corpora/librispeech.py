"""A fixed sample of LibriSpeech."""

from importlib import resources
from pathlib import Path

from anechoic import Corpus, Utterance, require_data


class LibriSpeech(Corpus):
    """One utterance by each of 201 speakers of train-clean-100, sorted by number; no words."""

    name = "librispeech"

    def utterances(self, data: Path) -> list[Utterance]:
        ids = resources.files(__package__).joinpath("librispeech_ids.txt").read_text().split()
        return [_utterance(data, utterance_id) for utterance_id in ids]


def _utterance(data: Path, utterance_id: str) -> Utterance:
    speaker, chapter, _ = utterance_id.split("-")
    parts = "train-clean-100", speaker, chapter, f"{utterance_id}.flac"
    return Utterance(utterance_id, speaker, require_data(data, "librispeech", *parts))
