"""The outcome of an evaluation: a value for each class, and their mean."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean, stdev

from vocrec.arrays import BoolArray, FloatArray, IntArray
from vocrec.errors import require
from vocrec.evaluation.accuracy import class_shares
from vocrec.evaluation.bootstrap import resampled_ap, resampled_share
from vocrec.evaluation.precision import Ranked

AP_RULES = {"11point": "eleven_point", "area": "area"}


@dataclass(frozen=True)
class Metric:
    name: str
    per_class: Mapping[str, float | None]  # None for a class that cannot be scored
    trials: tuple[float, ...] = ()  # the value of each, if this is the mean of several
    weights: tuple[int, ...] | None = None  # of the classes that are scored, unless equal
    #: A class's value in each bootstrap draw, given the weights of the test images.
    resampled: Callable[[FloatArray, str], FloatArray] | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        require(self.covered, "no class can be scored: none has both scores and a positive example")

    @property
    def covered(self) -> list[float]:
        return [value for value in self.per_class.values() if value is not None]

    @property
    def value(self) -> float:
        return fmean(self.trials) if self.trials else fmean(self.covered, self.weights)

    @property
    def deviation(self) -> float | None:
        """The sample standard deviation over trials."""
        return stdev(self.trials) if self.trials else None

    @classmethod
    def across(cls, trials: Sequence[Metric]) -> Metric:
        """Each class has its mean over the trials that could score it."""
        known = {
            name: [value for trial in trials if (value := trial.per_class[name]) is not None]
            for name in trials[0].per_class
        }
        per_class = {name: fmean(values) if values else None for name, values in known.items()}
        return cls(trials[0].name, per_class, tuple(trial.value for trial in trials))


def ap_metrics(
    classes: Sequence[str], ranked: Callable[[str], Ranked | None], rule: str
) -> list[Metric]:
    """AP under both rules, starting with `rule`. Rankings are too large to keep."""
    precision = {name: (own := ranked(name)) and own.ap for name in classes}

    def metric(name: str) -> Metric:
        def resampled(weights: FloatArray, key: str) -> FloatArray:
            own = ranked(key)
            assert own
            return resampled_ap(own, weights, eleven_point=name == "11point")

        values = {key: getattr(ap, AP_RULES[name]) if ap else None for key, ap in precision.items()}
        return Metric(f"map_{name}", values, resampled=resampled)

    return [metric(name) for name in sorted(AP_RULES, key=lambda name: name != rule)]


def share_metric(
    name: str, classes: Sequence[str], truth: IntArray, holds: BoolArray, among: BoolArray
) -> Metric:
    """For each class, the share of its images of which something `holds`, `among` some."""
    shares = class_shares(holds[among], truth[among], len(classes))

    def resampled(weights: FloatArray, key: str) -> FloatArray:
        return resampled_share(holds, among & (truth == classes.index(key)), weights)

    return Metric(name, dict(zip(classes, shares, strict=True)), resampled=resampled)
