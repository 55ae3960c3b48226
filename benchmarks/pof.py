"""The fast optimiser of the product of filters against the paper's own, on unseen speakers."""

import dataclasses
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from _speech import DATA

import anechoic
from anechoic import SAMPLE_RATE
from anechoic_plugins.enhancers.coloration.clips import clip_spectra
from anechoic_plugins.enhancers.coloration.pof import inference, newton, reference
from anechoic_plugins.enhancers.coloration.pof.model import Posterior, Prior, bound, log_expectation
from anechoic_plugins.enhancers.coloration.product_of_filters import prior_of
from anechoic_plugins.enhancers.coloration.spectra import DECIBELS, SPEECH_BAND

CLIPS = 10
SAMPLES = 10 * SAMPLE_RATE
REFERENCE_STRIDE = 20
TRAINING_SECONDS = 300


class Exact(inference.Optimiser):
    """The same steps on the exact bound's gradient, so it comes to rest at the true optimum."""

    def __init__(self, prior: Prior) -> None:
        super().__init__(prior)
        self.prior = prior

    def _misfits(
        self, spectra: np.ndarray, frames: np.ndarray, mean: np.ndarray, shape: np.ndarray
    ) -> np.ndarray:
        self.scale = mean / shape
        expected = [
            log_expectation(self.prior, Posterior(*b)) for b in zip(mean, shape, strict=True)
        ]
        exponent = (spectra[frames] + expected).swapaxes(1, 2)
        # An early step can pass the pole.
        return np.exp(exponent.clip(max=8), dtype=np.float32, order="C")

    def _data_term(self, misfit: np.ndarray) -> newton.DataTerm:
        data, filters, gamma = super()._data_term(misfit), self.prior.filters, self.prior.gamma
        for block, lane in np.ndindex(misfit[:, 0].shape):
            at = block, slice(None), lane
            weights, scale = gamma * misfit[at], self.scale[at].astype(float)
            x = (filters * scale).clip(min=-0.9)
            data.precision[at] = 2 * (weights @ (np.log1p(x) - x / (1 + x))) / scale**2
            slope = gamma @ filters - weights @ (x / (1 + x)) / scale
            data.slope[at] = slope - data.precision[at] * scale  # The kernels add that term.
        return data


def timed(function: Callable[..., Any], *arguments: Any, repeats: int = 1) -> tuple[Any, float]:
    """The result, and the median processor time."""
    times = []
    for _ in range(repeats):
        began = time.process_time()
        result = function(*arguments)
        times.append(time.process_time() - began)
    return result, float(np.median(times))


def show(title: str, value: float) -> None:
    print(f"{title:58}{value:12.4g}", flush=True)


def optimiser(clips: list[np.ndarray], *, as_in_paper: bool) -> None:
    pof = anechoic.Enhancer.create("pof")
    prior = prior_of(pof.bundled())
    if as_in_paper:
        prior = dataclasses.replace(prior, gamma=prior.gamma / np.float32(pof.bin_weight))
    print(f"bin_weight {1 if as_in_paper else pof.bin_weight}")
    fast, rows = inference.Optimiser(prior), []
    for spectra in map(clip_spectra, clips):
        coloration = fast.coloration(spectra)
        distance = DECIBELS * (coloration - Exact(prior).coloration(spectra, 1e-4))[SPEECH_BAND]
        centred, some = spectra - coloration, slice(None, None, REFERENCE_STRIDE)
        ours, our_time = timed(fast.posterior, centred, repeats=9)
        theirs, their_time = timed(reference.posterior, centred[some], prior)
        ours = Posterior(ours.mean[:, some], ours.shape[:, some])
        gap = bound(centred[some], prior, theirs) - bound(centred[some], prior, ours)
        rows.append([our_time / len(centred), their_time / len(gap), gap.mean(), distance.std()])
    our_time, their_time, gap, distance = np.mean(rows, axis=0)
    show("E-step, L-BFGS: ms a frame", 1e3 * their_time)
    show("E-step, Newton: ms a frame", 1e3 * our_time)
    show("  times as fast", their_time / our_time)
    show("  nats a frame below the bound of L-BFGS", gap)
    show("h: dB from the optimum of the exact bound", distance)


def decoloration(clips: list[np.ndarray]) -> None:
    for method in ("spectral-average", "pof", "pof-refined", "auto"):
        times = [
            timed(lambda x=x, m=method: anechoic.enhance(x, method=m), repeats=5) for x in clips
        ]
        seconds = sum(map(len, clips)) / SAMPLE_RATE
        show(f"{method}, samples to samples: real-time factor", sum(t for _, t in times) / seconds)


def training(utterances: list[anechoic.Utterance]) -> None:
    ends = np.cumsum([len(each.load()) / SAMPLE_RATE for each in utterances[:40]])
    count = np.searchsorted(ends, TRAINING_SECONDS) + 1
    _, seconds = timed(anechoic.Enhancer.create("pof").fit, anechoic.Training(utterances[:count]))
    show(f"training on {ends[count - 1]:.0f} s of speech, with imports: seconds", seconds)


def main() -> None:
    utterances = list(anechoic.Corpus.create("librispeech").utterances(DATA))
    device = anechoic.Degradation.create("convolve", responses="devices")
    tested = (each.load()[:SAMPLES] for each in utterances[::4])
    clips = [
        device.apply(clip, anechoic.Draw("", 5 * index, np.random.default_rng(0), DATA))
        for index, clip in enumerate([clip for clip in tested if len(clip) == SAMPLES][:CLIPS])
    ]
    optimiser(clips, as_in_paper=True)
    optimiser(clips, as_in_paper=False)
    decoloration(clips)
    training(utterances[1::4])


if __name__ == "__main__":
    main()
