"""Problems to try a solver on."""

from collections.abc import Sequence

from anechoic.audio import Samples
from anechoic.contracts.recognition import AcousticModel
from anechoic.model_file import Model
from anechoic.solver_bench.problems import Problems, Sampler
from anechoic.testing import toys


def capture_problems(
    model: Model[AcousticModel] | None = None,
    signals: Sequence[Samples] = (),
    *,
    count: int = 500,
) -> Problems:
    """Decode, and keep a sample of the problems that reach the solver.

    Parameters
    ----------
    model
        A model with a solver among its options. The default is the bundled REMOS, which
        estimates the room of `signals` blindly.
    signals
        Mono audio at `SAMPLE_RATE`. The default is toy speech in a toy room.
    count
        The most problems to keep.
    """
    if model is None:
        room = "blind" if signals else {"name": "t60", "seconds": toys.T60}
        remos = AcousticModel.create("remos", room=room)
        model = Model(remos, remos.bundled())
    sampler = Sampler(count)
    sampler.decode(model, signals or [toys.reverberate(toys.speech())])
    return sampler.problems()
