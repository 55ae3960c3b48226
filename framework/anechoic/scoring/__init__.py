"""Scoring a processed recording against its clean twin."""

from anechoic.scoring.pairs import Scores, score

__all__ = ["Scores", "score"]
