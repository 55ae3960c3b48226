"""The blind reverberation time against the measured one, on the test speakers and positions."""

import time

import numpy as np
from _speech import DATA, ROOMS

from anechoic import SAMPLE_RATE, Corpus, Responses, Samples
from anechoic_plugins.decay import estimate_decay, measure_decay
from anechoic_plugins.degradations.filtering import convolve

CLIP = 10 * SAMPLE_RATE


def clips_of(corpus: str) -> list[Samples]:
    """The first 10 s of every fourth speaker."""
    utterances = Corpus.create(corpus).utterances(DATA)
    speakers = list(dict.fromkeys(each.speaker for each in utterances))[::4]
    return [
        np.concatenate([each.load() for each in utterances if each.speaker == speaker])[:CLIP]
        for speaker in speakers
    ]


def main() -> None:
    print(f"{'':21}measured  estimated  mean error  worst  called dry     rtf")
    for corpus in ("librispeech", "an4"):
        clips = clips_of(corpus)
        dry = np.mean([estimate_decay([clip]).dry for clip in clips])
        print(f"{corpus:12}{'clean':9}{dry:50.0%}")
        for room, (_, positions) in ROOMS.items():
            loaded = Responses.create("air", room=room, positions=positions).load(DATA)
            responses = [loaded[index % len(loaded)].samples for index in range(len(clips))]
            heard = list(map(convolve, clips, responses))
            start = time.process_time()
            found = [estimate_decay([clip]) for clip in heard]
            rtf = (time.process_time() - start) * SAMPLE_RATE / sum(map(len, heard))
            measured = np.array([measure_decay(r[np.abs(r).argmax() :]).t60 for r in responses])
            estimated, dry = np.array([(decay.t60, decay.dry) for decay in found]).T
            errors = np.abs(estimated - measured)
            print(
                f"{corpus:12}{room:9}{measured.mean():8.2f}{estimated.mean():11.2f}"
                f"{errors.mean():12.3f}{errors.max():7.2f}{dry.mean():12.0%}{rtf:8.4f}"
            )


if __name__ == "__main__":
    main()
