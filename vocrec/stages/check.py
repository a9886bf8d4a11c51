"""check: opens the data set, reads its files, and stops a run that they would spoil."""

from functools import partial
from pathlib import Path

from vocrec.datasets.inspection import Inspector
from vocrec.datasets.remarks import class_remarks, file_remarks
from vocrec.datasets.trials import Trial
from vocrec.errors import InputError, count
from vocrec.parallel import Progress
from vocrec.report.census import census
from vocrec.report.summary import Summary
from vocrec.stages.config import Config
from vocrec.store.listings import remembered
from vocrec.store.sightings import Sightings


class Data:
    """A run asks its `trials` for the splits that it needs, and then calls `guard`.

    A source that makes its own files puts them in `scratch`.
    """

    def __init__(self, config: Config, scratch: Path, progress: Progress) -> None:
        self._config, may_write = config, not config.options.dry_run
        source, workdir = config.dataset, config.workdir
        self._sightings = Sightings(workdir)
        known, keep = self._sightings.read(), self._sightings.add if may_write else None
        self._inspector = Inspector(source, known, config.workers, progress, keep)
        dataset = remembered(source.open(scratch), workdir, may_write=may_write)
        trial = partial(Trial, source, dataset)
        numbers = range(source.first_trial, source.first_trial + source.trials)
        self.trials = [trial(number, self._inspector, workdir) for number in numbers]

    def guard(self) -> None:
        if refusal := self._settle():
            raise InputError(refusal)

    def remarked(self, summary: Summary) -> Summary:
        """With what every result must say of its data."""
        skipped = len(self._inspector.bad) if self._config.dataset.skip_bad else 0
        notes = [note for trial in self.trials for note in trial.notes]
        if skipped:
            notes.append(f"skipped {count(skipped, 'bad image')}; `vocrec check` names them")
        return summary.noting(notes).adding(skipped=skipped)

    def report(self) -> Summary:
        """Reads the splits of every trial, and counts those of the first."""
        (train, test), *_ = [(trial.train, trial.test) for trial in self.trials]
        splits = [train, test, *map(self._inspector.admit, self.trials[0].spare())]
        refusal, causes = self._settle(), self._inspector.causes()
        notes = []
        if len(train) and len(test):
            notes += class_remarks(train.classes, train.shown, test)
        notes += file_remarks(splits)
        if not refusal:
            notes += [f"skipped {cause}" for cause in causes]
        listed = [self._inspector.absent.get(split.name, split) for split in splits]
        summary = self.remarked(census(listed, refusal).noting(notes))
        return summary.adding(problems=[*dict.fromkeys(self._inspector.conflicts), *causes])

    def _settle(self) -> str | None:
        """Keeps what was learned, and says why the run cannot go on, if it cannot."""
        refusal = self._inspector.refusal()
        if self._config.options.dry_run:
            return refusal
        self._sightings.mark_used()
        for trial in self.trials:
            if trial.record and not refusal:
                trial.record.save()
        return refusal
