"""`logmel` and `mfcc` beside librosa and kaldi-native-fbank, with the same frames and bands."""

import kaldi_native_fbank as knf
import librosa
import numpy as np
from _meter import fastest

from anechoic import SAMPLE_RATE, Features

FRAMING = {"sr": SAMPLE_RATE, "n_fft": 512, "win_length": 400, "hop_length": 160, "n_mels": 24}


def librosa_logmel(samples):
    return np.log(librosa.feature.melspectrogram(y=samples, **FRAMING) + 1e-10)


def librosa_mfcc(samples):
    """Without the deltas, which anechoic's time includes."""
    return librosa.feature.mfcc(y=samples, n_mfcc=13, **FRAMING)


def kaldi(extractor, options):
    options.frame_opts.dither, options.mel_opts.num_bins = 0, 24

    def extract(samples):
        online = extractor(options)
        online.accept_waveform(SAMPLE_RATE, samples)
        online.input_finished()
        return np.stack([online.get_frame(index) for index in range(online.num_frames_ready)])

    return extract


def seconds(extract, signals):
    return fastest(lambda: [extract(samples) for samples in signals], repeats=4)


def main():
    noise = np.random.default_rng(0).normal(0, 0.1, 600 * SAMPLE_RATE).astype(np.float32)
    peers = {
        "logmel": (librosa_logmel, kaldi(knf.OnlineFbank, knf.FbankOptions())),
        "mfcc": (librosa_mfcc, kaldi(knf.OnlineMfcc, knf.MfccOptions())),
    }
    print(f"{'ms':22}{'anechoic':>10}{'librosa':>10}{'kaldi':>10}{'× the faster':>14}")
    for name, others in peers.items():
        for title, signals in (("200 × 3 s", np.split(noise, 200)), ("1 × 10 min", [noise])):
            ours, *theirs = (seconds(f, signals) for f in (Features.create(name).extract, *others))
            times = "".join(f"{1000 * each:10.0f}" for each in (ours, *theirs))
            print(f"{name + ', ' + title:22}{times}{min(theirs) / ours:14.1f}")


if __name__ == "__main__":
    main()
