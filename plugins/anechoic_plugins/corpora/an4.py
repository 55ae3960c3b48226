"""The CMU AN4 corpus."""

from pathlib import Path

from anechoic import AnechoicError, Corpus, Utterance, require_data


class An4(Corpus):
    """CMU AN4: 1,078 utterances of digits, letters and dates by 84 speakers, sorted by id."""

    name = "an4"

    def utterances(self, data: Path) -> list[Utterance]:
        found = [*_read_part(data, "train"), *_read_part(data, "test")]
        return sorted(found, key=lambda utterance: (utterance.speaker, utterance.id))


def _read_part(data: Path, part: str) -> list[Utterance]:
    def lines(suffix: str) -> list[str]:
        return require_data(data, "an4", "etc", f"an4_{part}.{suffix}").read_text().splitlines()

    stems, transcripts = lines("fileids"), lines("transcription")
    if len(stems) != len(transcripts):
        raise AnechoicError(f"{data / 'an4'}: its lists of files and transcripts do not match")
    utterances = []
    for stem, transcript in zip(stems, transcripts, strict=True):
        audio = data / "an4" / "wav" / f"{stem}.flac"
        if not audio.exists():
            audio = require_data(data, "an4", "wav", f"{stem}.wav")
        *tokens, _bracketed_id = transcript.lower().split()
        words = tuple(token for token in tokens if token not in ("<s>", "</s>"))
        utterances.append(Utterance(audio.stem, audio.parent.name, audio, words))
    return utterances
