"""Does the part of a plan that the cache lacks."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any

from rich import progress
from rich.console import Console

from anechoic.experiment.evaluation import Evaluation
from anechoic.experiment.failure import Failure
from anechoic.experiment.fitting import Fit, cached_notes
from anechoic.experiment.planning import Plan
from anechoic.experiment.steps import Entry, Step
from anechoic.experiment.workers import Workers

_UNSHARED = Failure("a worker cannot read the trained model: all must share the cache folder")


class Ledger:
    """What has become of a plan's trainings and steps, by their keys."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.fits: dict[str, list[str] | Failure] = {}
        """The warnings of each finished training."""
        self.steps: dict[str, Entry | Failure] = {}
        for key in plan.fits:
            if (notes := cached_notes(plan.cache, key)) is not None:
                self.fits[key] = notes
        for key, step in plan.steps.items():
            if step.is_complete(entry := plan.cache.read("scores", key)):
                self.steps[key] = entry

    def complete(self, workers: Workers) -> None:
        """Do all that is left.

        A task that would wait for another's training is put off to the next round, so that its
        worker has something to do. No plan takes more than three rounds.
        """
        with _progress_bars() as bars:
            if left := Counter(fit.component.label for fit in self._fits_left(patient=False)):
                bars.console.out("To train:", ", ".join(f"{n} × {of}" for of, n in left.items()))
            fits, steps = len(self.plan.fits), len(self.plan.steps)
            training = bars.add_task("Training", total=fits, visible=fits > 0)
            testing = bars.add_task("Testing", total=steps, visible=steps > 0, start=False)

            def show() -> None:
                if len(self.fits) == fits:  # Until then, the tests mostly wait.
                    bars.start_task(testing)
                bars.update(training, completed=len(self.fits))
                bars.update(testing, completed=len(self.steps))

            for patient in (False, True, True):
                show()
                tasks: list[Fit | Evaluation] = [*self._fits_left(patient), *self._tests_left()]
                for task, result in workers.map(tasks) if tasks else ():
                    self._record(task, result)
                    show()
            self.steps |= {step.key: _UNSHARED for step in self._steps_left()}
            show()

    def _record(self, task: object, result: Any) -> None:
        if isinstance(task, Fit) and result is not None:
            self.fits[task.key] = result
        elif isinstance(task, Evaluation):
            failed = isinstance(result, Failure)
            self.steps |= {step.key: result for step in task.steps} if failed else result

    def _fits_left(self, patient: bool) -> list[Fit]:
        left = [fit for key, fit in self.plan.fits.items() if key not in self.fits]
        # What all conditions share comes first, as the others may build on it.
        left.sort(key=lambda fit: fit.component.needs_condition)
        return [replace(fit, patient=patient) for fit in left]

    def _steps_left(self) -> list[Step]:
        for key, step in self.plan.steps.items():
            for stage in step.stages:
                if isinstance(failure := self.fits.get(stage.fit or ""), Failure):
                    self.steps.setdefault(key, failure)
        return [step for key, step in self.plan.steps.items() if key not in self.steps]

    def _tests_left(self) -> list[Evaluation]:
        groups: dict[str, dict[str, list[Step]]] = defaultdict(lambda: defaultdict(list))
        for step in self._steps_left():
            groups[step.batch.key][step.enhancer.key if step.enhancer else step.key].append(step)
        return [Evaluation(s, self.plan.cache) for batch in groups.values() for s in batch.values()]


def _progress_bars() -> progress.Progress:
    return progress.Progress(
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True, highlight=False),
        refresh_per_second=2,
        redirect_stdout=False,
    )
