"""Word error rate."""

from anechoic import Metric, Score, Trial, normalise_words


class WordErrorRate(Metric):
    """Substituted, deleted and inserted words per hundred words of the transcripts."""

    name = "wer"
    judges = "words"
    unit = "%"

    def score(self, trial: Trial) -> Score | None:
        import jiwer

        if trial.words is None or trial.hypothesis is None:
            return None
        said, heard = (normalise_words(" ".join(w)) for w in (trial.words, trial.hypothesis))
        edits = jiwer.process_words(" ".join(said), " ".join(heard))
        parts = {
            "substitutions": 100.0 * edits.substitutions,
            "deletions": 100.0 * edits.deletions,
            "insertions": 100.0 * edits.insertions,
        }
        return Score(sum(parts.values()), len(said), parts)
