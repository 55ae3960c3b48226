import itertools

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from anechoic_plugins.acoustic_models.search import (
    Lexicon,
    Pruning,
    Search,
    WordCollector,
    best_path,
)
from anechoic_plugins.acoustic_models.search.viterbi import NODE, propose

seeds = st.integers(0, 10_000)


def random_case(seed, frames):
    rng = np.random.default_rng(seed)
    lengths = rng.integers(2, 4, 3, np.int32)
    lexicon = Lexicon(("", "a", "b"), lengths, rng.uniform(0.2, 0.8, lengths.sum()))
    return lexicon, rng.normal(0, 3, (frames, lengths.sum())).astype(np.float32)


def every_path(lexicon, frames):
    """Each sequence of words and silences that fits, with each way to spread it over the frames."""
    for count in range(1, frames // 2 + 1):
        for words in itertools.product(lexicon.words, repeat=count):
            states = lexicon.states(words)
            for cuts in itertools.combinations(range(1, frames), len(states) - 1):
                yield [w for w in words if w], states, np.diff([0, *cuts, frames])


def brute_force(lexicon, scores, word_penalty, sentence=None):
    def total(case):
        words, states, stays = case
        loops = lexicon.self_loops[states]
        moving = ((stays - 1) * np.log(loops) + np.log1p(-loops)).sum()
        heard = scores[np.arange(len(scores)), states.repeat(stays)].sum()
        return moving + heard - word_penalty * len(words)

    cases = (case for case in every_path(lexicon, len(scores)) if sentence in (None, case[0]))
    words, states, stays = max(cases, key=total)
    return words, states.repeat(stays).tolist()


@given(seeds, st.floats(0, 5))
def test_the_best_path_is_the_best_of_all_paths(seed, word_penalty):
    lexicon, scores = random_case(seed, frames=8)
    network = lexicon.loop(word_penalty)
    path = best_path(network, scores)
    found = [word.text for word in network.words(path)], network.states(path).tolist()
    assert found == brute_force(lexicon, scores, word_penalty)


@given(seeds)
def test_an_alignment_is_the_best_path_that_says_the_sentence(seed):
    lexicon, scores = random_case(seed, frames=8)
    network = lexicon.sentence(["b", "b"])
    expected = brute_force(lexicon, scores, 0, sentence=["b", "b"])[1]
    assert network.states(best_path(network, scores)).tolist() == expected


@given(seeds, st.integers(1, 40))
def test_settling_piece_by_piece_gives_the_words_of_the_whole_path(seed, step):
    lexicon, scores = random_case(seed, frames=200)
    network = lexicon.loop(1)
    search, collector, words = Search(network), WordCollector(network), []
    for start in range(0, len(scores), step):
        search.advance(scores[start : start + step])
        words += collector.extend(search.settle(patience=200), offset=0, last=False)
    assert words
    words += collector.extend(search.path(), offset=0, last=True)
    assert words == network.words(best_path(network, scores))


def test_patience_bounds_the_history_where_paths_never_meet():
    lexicon = Lexicon(("", "a"), np.array([2, 2], np.int32), np.full(4, 0.9))
    search = Search(lexicon.loop(0))
    for _ in range(50):
        search.advance(np.zeros((10, 4), np.float32))
        search.settle(patience=30)
        assert search.pending <= 30


def test_pruning_keeps_about_the_wanted_number_of_tokens_and_the_best_of_them():
    rng = np.random.default_rng(0)
    lexicon = Lexicon(("", *map(str, range(99))), np.full(100, 4, np.int32), np.full(400, 0.5))
    search, tokens = Search(lexicon.loop(0)), np.empty((400, 2), np.int32)
    trellis, start_frame = search.extend(30), numba.njit(lambda *a: propose(*a))
    for frame in range(30):
        live = tokens[: start_frame(trellis, frame, Pruning(1e9, 150), tokens), NODE]
        assert 50 <= len(live) <= 250  # The 100 first states tie.
        assert trellis.scores[live].max() == 0
        assert np.isneginf(np.delete(trellis.scores, live)).all()
        trellis.scores[live] += rng.normal(0, 9, len(live))


def test_too_few_scores_are_refused_before_compiled_code_reads_them():
    lexicon, scores = random_case(0, frames=5)
    with pytest.raises(ValueError, match="too few"):
        best_path(lexicon.loop(0), scores[:, :-1])
