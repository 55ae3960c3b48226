"""The fast optimiser of the product of filters against the paper's own, on unseen speakers."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

import anechoic
from anechoic import SAMPLE_RATE
from anechoic_plugins.enhancers.coloration.clips import clip_spectra
from anechoic_plugins.enhancers.coloration.pof import inference, reference
from anechoic_plugins.enhancers.coloration.pof.model import Posterior, Prior, bound, log_expectation
from anechoic_plugins.enhancers.coloration.product_of_filters import prior_of
from anechoic_plugins.enhancers.coloration.spectra import DECIBELS, SPEECH_BAND

CLIPS = 6
REFERENCE_STRIDE = 20
TRAINING_SECONDS = 300


class Exact(inference.Optimiser):
    """The same steps on the exact bound's gradient, so it comes to rest at the true optimum."""

    def __init__(self, prior: Prior) -> None:
        super().__init__(prior)
        self.prior = prior

    def misfit(self, spectra: np.ndarray, posterior: Posterior) -> np.ndarray:
        return np.exp(spectra + log_expectation(self.prior, posterior)).astype(np.float32)

    def _exact(self, misfit: np.ndarray, posterior: Posterior) -> inference._Quadratic:
        filters, gamma = self.prior.filters.astype(float), self.prior.gamma
        scales = posterior.mean / posterior.shape
        slope, precision = np.empty_like(scales), np.empty_like(scales)
        for t, (weights, scale) in enumerate(zip(gamma * misfit, scales.T, strict=True)):
            x = filters * scale
            ratio = x / (1 + x)
            precision[:, t] = 2 * (weights @ (np.log1p(x) - ratio)) / scale**2
            slope[:, t] = gamma @ filters - weights @ ratio / scale - precision[:, t] * scale
        bands = (self._summaries @ misfit.T)[len(self._alpha) :]
        parts = slope, precision, self._band_hessians, bands
        return inference._Quadratic(self._alpha, posterior.mean, *parts)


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


def optimiser(clips: list[np.ndarray]) -> None:
    prior = prior_of(anechoic.Enhancer.create("pof").bundled())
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
    data = anechoic.data_folder(None)
    utterances = list(anechoic.Corpus.create("librispeech").utterances(data))
    device = anechoic.Degradation.create("convolve", responses="devices")
    clips = [
        device.apply(
            each.load()[: 10 * SAMPLE_RATE],
            anechoic.Draw(each.id, 7 * index, np.random.default_rng(0), data),
        )
        for index, each in enumerate(utterances[::4][:CLIPS])
    ]
    optimiser(clips)
    decoloration(clips)
    training(utterances[1::4])


if __name__ == "__main__":
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        main()
