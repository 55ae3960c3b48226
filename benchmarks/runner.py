"""What `anechoic run` costs: the demo twice, the paper on two cores, many cells or utterances."""

import contextlib
import tempfile
from pathlib import Path

import numpy as np
import soundfile
from _meter import Cost, python
from _speech import DATA

TRIVIAL_PLUGIN = """
import anechoic

class Parrot(anechoic.Recognizer):
    vocabulary = ("yes",)
    def recognize(self, signals):
        return [[anechoic.Word("yes", 0, 0)] for _ in signals]

class Trivial(anechoic.AcousticModel):
    name = "trivial"
    knob: int = 0
    def fit(self, training):
        return {"knob": self.knob}
    def recognizer(self, parameters):
        return Parrot()

@anechoic.hookimpl
def anechoic_acoustic_models():
    return [Trivial]
"""
TRIVIAL_RECIPE = """
plugins: trivial.py
data: {corpus: {name: manifest, path: 8.csv}, folds: 2, test_folds: 0}
systems: {trivial: {model: trivial}}
"""
DECODING_RECIPE = """
data: {corpus: an4}
conditions: {office: {test: {name: convolve, responses: {name: air, room: office}}}}
systems: {remos: {model_from: demo/models/remos-april-5/model-office.npz}}
"""
HYDRA_APP = "import hydra\nhydra.main(version_base=None)(lambda config: None)()"


def measure(title: str, *arguments: str, cache: str = "") -> Cost:
    """Run Python with `arguments` and print what it took. The cache is new unless it is named."""
    cost = python(*arguments, XDG_CACHE_HOME=str(Path("caches", cache or title).absolute()))
    print(
        f"{title:46}{cost.wall_seconds:9.1f}{cost.seconds:12.1f}{cost.megabytes:8.0f}", flush=True
    )
    return cost


def run(title: str, recipe: str, *more: str, cache: str = "", jobs: int = 1) -> Cost:
    command = (
        "-m",
        "anechoic",
        "run",
        recipe,
        f"--jobs={jobs}",
        "--allow-code",
        f"--data={DATA}",
        *more,
    )
    return measure(title, *command, cache=cache)


def write_trivial_experiment() -> None:
    Path("trivial.py").write_text(TRIVIAL_PLUGIN)
    Path("trivial.yaml").write_text(TRIVIAL_RECIPE)
    soundfile.write("sound.wav", np.random.default_rng(0).normal(0, 0.1, 16_000 * 30), 16_000)
    for size in (8, 2_000, 20_000):
        rows = (f"{n},sound.wav,{n / 1000},{n / 1000 + 0.1},yes,{n % 40}\n" for n in range(size))
        Path(f"{size}.csv").write_text("".join(["id,audio,start,end,words,speaker\n", *rows]))


def demo() -> None:
    first = run("demo, empty cache", "demo", "--out=demo", cache="demo")
    second = run("demo again", "demo", "--out=demo", cache="demo")
    print(f"  second / first: {second.seconds / first.seconds:.2f}")


def two_cores() -> None:
    run("demo, empty cache, two cores", "demo", jobs=2)
    one, two = (run(f"remos-paper, empty cache, --jobs {n}", "remos-paper", jobs=n) for n in (1, 2))
    print(f"  two cores are {one.wall_seconds / two.wall_seconds:.1f} times as fast")


def cells() -> None:
    def knobs(count: int) -> str:
        return f"systems.trivial.grid={{model.knob: {list(range(count))}}}"

    noises = f"conditions={{noise: {{test: noise, grid: {{test.snr: {list(range(20))}}}}}}}"
    run("1 trivial cell", "trivial.yaml")
    run("1,000 cells: 50 systems × 20 conditions", "trivial.yaml", knobs(50), noises)
    run("1,000 cells: each trained and saved", "trivial.yaml", knobs(1000))
    Path("app.py").write_text(HYDRA_APP)
    measure("Hydra multirun, 1 empty job", "app.py", "--multirun", "+knob=0")
    measure("Hydra multirun, 100 empty jobs", "app.py", "--multirun", "+knob=range(100)")


def utterances() -> None:
    for size in (2_000, 20_000):
        corpus = f"data.corpus.path={size}.csv"
        run(f"trivial recogniser, {size // 2:,} utterances", "trivial.yaml", corpus)
    Path("decoding.yaml").write_text(DECODING_RECIPE)
    for size in (40, 400):
        run(f"REMOS on AN4, {size} utterances", "decoding.yaml", f"data.limit={size}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        write_trivial_experiment()
        print(f"{'':46}{'wall, s':>9}{'CPU, s':>12}{'MB':>8}")
        demo()
        two_cores()
        cells()
        utterances()
