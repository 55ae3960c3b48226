"""The word network and the Viterbi search that all built-in acoustic models share."""

from anechoic_plugins.acoustic_models.search.collector import WordCollector
from anechoic_plugins.acoustic_models.search.network import SILENCE, Indices, Lexicon, Network
from anechoic_plugins.acoustic_models.search.viterbi import Pruning, Search, best_path

__all__ = [
    "SILENCE",
    "Indices",
    "Lexicon",
    "Network",
    "Pruning",
    "Search",
    "WordCollector",
    "best_path",
]
