"""The conformance suites of enhancers, degradations and metrics."""

import math

import numpy as np
import soxr

from anechoic.audio import SAMPLE_RATE, Samples, open_audio
from anechoic.contracts.data import Degradation, Draw
from anechoic.contracts.enhancement import Correction, Enhancer
from anechoic.contracts.scoring import Metric, Trial
from anechoic.contracts.training import Parameters
from anechoic.testing import toys
from anechoic.testing.subject import (
    NotApplicableError,
    Subject,
    require,
    require_array,
    require_pure,
)


def _require_in_time(before: Samples, after: Samples) -> None:
    # Whitening leaves one sharp peak, where the plain correlation of a voice has one a period.
    cross = np.fft.rfft(after, 2 * len(after)) * np.fft.rfft(before, 2 * len(after)).conj()
    correlation = np.fft.fftshift(np.fft.irfft(cross / (np.abs(cross) + 1e-12)))
    lag = (int(np.abs(correlation).argmax()) - len(after)) / SAMPLE_RATE
    require(abs(lag) <= 0.002, f"the output is {lag * 1000:+.1f} ms late")


def _analyse(
    enhancer: Enhancer, parameters: Parameters, samples: Samples, rate: int = SAMPLE_RATE
) -> Correction:
    recordings = [open_audio(samples, rate)]
    return enhancer.analyse(recordings, parameters, recordings if enhancer.oracle else ())


def _enhance(
    enhancer: Enhancer, parameters: Parameters, samples: Samples, rate: int = SAMPLE_RATE
) -> Samples:
    recording = open_audio(samples, rate)
    blocks = list(_analyse(enhancer, parameters, samples, rate).apply(recording))
    for block in blocks:
        require_array(block, "a block", (None, recording.channels))
    length = sum(map(len, blocks))
    require(length == len(samples), f"{len(samples)} samples became {length}")
    return np.concatenate([np.zeros((0, recording.channels), np.float32), *blocks])


def _spoilt() -> Samples:
    return toys.reverberate(toys.speech())


def _keeps_time(subject: Subject[Enhancer]) -> None:
    """The output is finite, as long as the input, and in time with it."""
    _require_in_time(_spoilt(), _enhance(subject.component, subject.parameters, _spoilt())[:, 0])


def _other_formats(subject: Subject[Enhancer]) -> None:
    """It takes stereo at 44.1 kHz and mono at 8 kHz."""
    stereo = np.stack([toys.reverberate(toys.speech(), seed) for seed in (0, 1)], axis=1)
    for samples, rate in [(stereo, 44_100), (_spoilt(), 8_000)]:
        resampled = soxr.resample(samples, SAMPLE_RATE, rate)
        _enhance(subject.component, subject.parameters, resampled, rate)


def _nothing_to_enhance(subject: Subject[Enhancer]) -> None:
    """Silence stays silent, and 50 ms of sound or none at all is no error."""
    quiet = _enhance(subject.component, subject.parameters, toys.silence())
    require(np.abs(quiet).max() < 1e-4, f"silence gained a peak of {np.abs(quiet).max():.3g}")
    for samples in (toys.speech()[6000:6800], toys.silence(0)):
        _enhance(subject.component, subject.parameters, samples)


def _coloration(subject: Subject[Enhancer]) -> None:
    """Its estimate of the coloration has 513 finite values."""
    coloration = _analyse(subject.component, subject.parameters, _spoilt()).coloration
    if coloration is None:
        raise NotApplicableError("it gave none")
    require_array(np.asarray(coloration, np.float32), "the coloration", (513,))


def _enhances_purely(subject: Subject[Enhancer]) -> None:
    """It leaves its input alone, and repeats its result, from a model file too."""
    parameters = iter([subject.parameters, subject.reloaded(Enhancer)])
    require_pure(lambda samples: _enhance(subject.component, next(parameters), samples), _spoilt())


def _degrade(subject: Subject[Degradation], samples: Samples) -> Samples:
    draw = Draw("toy", 0, np.random.default_rng(0), subject.data)
    degraded = subject.component.apply(samples, draw)
    require_array(degraded, "the output", samples.shape)
    return degraded


def _degrades_in_time(subject: Subject[Degradation]) -> None:
    """The output is finite, as long as the input, and in time with it."""
    _require_in_time(toys.speech(), _degrade(subject, toys.speech()))


def _nothing_to_degrade(subject: Subject[Degradation]) -> None:
    """Silence, and 50 ms of sound, are no error."""
    for samples in (toys.silence(), toys.speech()[6000:6800]):
        _degrade(subject, samples)


def _degrades_purely(subject: Subject[Degradation]) -> None:
    """It leaves its input alone, and takes all chance from the draw."""
    require_pure(lambda samples: _degrade(subject, samples), toys.speech())


def _value(metric: Metric, clean: Samples, processed: Samples, heard: str = "why you") -> float:
    trial = Trial(
        clean,
        processed,
        degraded=clean,
        noise_free=clean,
        words=("why", "you"),
        hypothesis=tuple(heard.split()),
    )
    score = metric.score(trial)
    if score is None:
        return math.nan
    require(math.isfinite(score.total), f"the total is {score.total}; None means undefined")
    require(0 < score.count < math.inf, f"the count is {score.count}")
    parts = sum(score.parts.values())
    whole = not score.parts or math.isclose(parts, score.total, rel_tol=1e-6)
    require(whole, f"the parts add up to {parts}, the total is {score.total}")
    return score.total / score.count


def _direction(subject: Subject[Metric]) -> None:
    """A perfect result scores better than a spoilt one."""
    metric = subject.component
    perfect = _value(metric, toys.speech(), toys.speech())
    spoilt = _value(metric, toys.speech(), _spoilt(), heard="air you you")
    better = perfect > spoilt if metric.higher_is_better else perfect < spoilt
    require(better, f"{perfect=:.3g}, {spoilt=:.3g}, higher_is_better={metric.higher_is_better}")


def _nothing_to_score(subject: Subject[Metric]) -> None:
    """Silence, 50 ms of sound and no words give a finite score or None."""
    speech, brief = toys.speech(), toys.speech()[6000:6800]
    for clean, processed in [(speech, 0 * speech), (0 * speech, 0 * speech), (brief, brief)]:
        _value(subject.component, clean, processed, heard="")


def _scores_purely(subject: Subject[Metric]) -> None:
    """It leaves its input alone, and repeats its result."""
    require_pure(lambda *pair: _value(subject.component, *pair), toys.speech(), _spoilt())


ENHANCER = (_keeps_time, _other_formats, _nothing_to_enhance, _coloration, _enhances_purely)
DEGRADATION = (_degrades_in_time, _nothing_to_degrade, _degrades_purely)
METRIC = (_direction, _nothing_to_score, _scores_purely)
