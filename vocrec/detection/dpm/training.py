"""The passes over the images that train part models (Felzenszwalb et al. 2010, section 5).

The first round has roots alone, on objects stretched to their shape and on random windows. In each
later one, an object is whichever window that frames it scores best. Parts join after some rounds.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from vocrec.arrays import Array, FloatArray, IntArray, turns
from vocrec.detection.corpus import Corpus
from vocrec.detection.dpm.learner import SLACK, ClassLearner, Learned, Terms
from vocrec.detection.dpm.notes import COMPONENT, IMAGE, MOVES, OBJECT, noted, notes_of
from vocrec.detection.dpm.peaks import peaks
from vocrec.detection.dpm.placement import Placements, feature_vectors, placed
from vocrec.detection.dpm.prediction import lessons
from vocrec.detection.dpm.schedule import Schedule
from vocrec.detection.dpm.start import aspect_groups, blank_roots, facing_one_way, with_parts
from vocrec.detection.dpm.team import Haul, Team
from vocrec.detection.dpm.weighting import Weighting
from vocrec.detection.dpm.windows import Windows, at_random, framing
from vocrec.evaluation.detection import by_value
from vocrec.features.pyramid import HogPyramid, Pyramid

#: Random windows that start each component's negatives, and the images that they are from.
RANDOM_WINDOWS, RANDOM_IMAGES = 2500, 500
#: The peaks of a component that mining looks at in an image, and the most that it takes.
PEAKS, PER_IMAGE = 128, 24


@dataclass(frozen=True)
class Recipe:
    features: HogPyramid
    schedule: Schedule
    components: int
    parts: int
    c: float
    latent_overlap: float
    negative_overlap: float

    def for_fold(self, share: float) -> Self:
        """On that share of the images. C is raised to match, so that scores keep their scale."""
        return replace(self, schedule=self.schedule.halved(), c=self.c / share)


class Training:
    """The `Problem` of `vocrec.learning.latent`. `objects` has each class's, by their numbers.

    Training `without` a fold starts afresh. Negatives that were mined for the whole model resemble
    the fold's objects, and a model that learned from them would learn to miss those.
    """

    def __init__(
        self,
        corpus: Corpus[Pyramid],
        recipe: Recipe,
        objects: Sequence[IntArray],
        rooms: Sequence[int],
        without: int | None = None,
    ) -> None:
        self.name = "model" if without is None else f"model without fold {without + 1}"
        self._corpus, self._objects, self._rooms = corpus, objects, rooms
        self._images = [image for image in corpus.shuffled if corpus.folds[image] != without]
        share = len(self._images) / corpus.originals
        self._recipe = recipe if without is None else recipe.for_fold(share)
        self._groups = np.full(len(corpus.truth.classes), -1)  # −1 for an object that is not used
        for own in objects:
            self._groups[own] = aspect_groups(corpus.truth.objects.boxes[own], recipe.components)
        self._weightings = [
            Weighting.of(len(own), self._groups[own].max() + 1, room)
            for own, room in zip(objects, rooms, strict=True)
        ]
        self._is_used = (self._groups >= 0) & (corpus.folds[corpus.truth.objects.images] != without)

    @property
    def rounds(self) -> int:
        return len(self._recipe.schedule)

    def start(self, model: int) -> Learned:
        features, own = self._recipe.features, self._objects[model]
        boxes = self._corpus.truth.objects.boxes[own] * features.zoom / features.cell
        roots = blank_roots(model, boxes, self._groups[own], features.channels)
        shares = np.full(len(roots), 1 / len(roots))
        return Learned(roots, shares, np.zeros((0, MOVES), np.int32))

    def relabel(self, number: int, states: Mapping[int, Learned]) -> dict[int, ClassLearner]:
        recipe, learners = self._recipe, {}
        for column, state in states.items():
            model, weighting = state.model, self._weightings[column]
            if not number:
                weighting = replace(weighting, copies=1)
            if number == recipe.schedule.first_with_parts:
                model = with_parts(model, recipe.parts)
            terms = Terms(recipe.c, weighting, self._rooms[column])
            learners[column] = ClassLearner(model, state.shares, terms)
        title, team = f"{self._title(number, states)}, objects", Team(learners)
        for haul in self._latent(title, team, states) if number else self._warped(title, team):
            team.take(haul)
        return learners

    def batches(self, number: int) -> list[list[int]]:
        return self._recipe.schedule.batches(number, self._images)

    def mine(self, number: int, learners: Mapping[int, ClassLearner], batch: Sequence[int]) -> None:
        team = Team(learners)

        def hardest(image: int, pyramid: Pyramid) -> Haul:
            windows, _ = peaks(team.model, pyramid, PEAKS, -1 - SLACK / 2)
            return self._negatives(team, image, pyramid, windows)

        for haul in self._corpus.each(f"{self._title(number, learners)}, mining", hardest, batch):
            team.take(haul)

    def _warped(self, title: str, team: Team) -> Iterator[Haul]:
        corpus, model, objects = self._corpus, team.model, self._corpus.truth.objects
        sampled = set(self._images[:RANDOM_IMAGES])
        per_image = min(PER_IMAGE, RANDOM_WINDOWS // len(sampled))

        def first(image: int, pyramid: Pyramid) -> tuple[Haul, dict[int, Array]]:
            rng = np.random.default_rng([corpus.seed, image])
            windows = at_random(model, pyramid, per_image * (image in sampled), rng)
            cells = {}
            for each, own in self._shown(team, image):
                component = own[self._groups[each]]
                box, shape = objects.boxes[each], model.shapes[component]
                cells[each] = self._recipe.features.warped(pyramid.image, box, shape)
            return self._negatives(team, image, pyramid, windows), cells

        warped: dict[int, Array] = {}
        for haul, cells in corpus.each(title, first, sorted({*self._showing(team), *sampled})):
            warped |= cells
            yield haul
        for column, components in team.components.items():
            used = np.flatnonzero(self._is_used & (corpus.truth.classes == column))
            for group, places in by_value(self._groups[used]).items():
                k, own = components[group], used[places]
                notes = np.zeros((len(own), MOVES), np.int32)
                notes[:, IMAGE], notes[:, OBJECT], notes[:, COMPONENT] = objects.images[own], own, k
                yield team.haul(
                    facing_one_way(model[k : k + 1], [warped[i] for i in own.tolist()]), notes
                )

    def _latent(self, title: str, team: Team, states: Mapping[int, Learned]) -> Iterator[Haul]:
        """The objects at their best, and the last round's negatives as they were and at theirs."""
        corpus, model = self._corpus, team.model
        kept = np.vstack([state.negatives for state in states.values()])
        firsts = [team.components[column][0] for column in states]
        kept[:, COMPONENT] += np.repeat(firsts, [len(s.negatives) for s in states.values()])
        by_image = by_value(kept[:, IMAGE])

        def relabelled(image: int, pyramid: Pyramid) -> Haul:
            old, taught = kept[by_image.get(image, [])], []
            notes = [notes_of(image, -1, placed(model, pyramid, noted(old))[0])]
            if old.shape[1] == notes[0].shape[1]:  # unless the parts are new
                notes.append(old)
            for each, own in self._shown(team, image):
                box = corpus.truth.objects.boxes[each]
                windows = framing(model, pyramid, own, box, self._recipe.latent_overlap)
                if len(windows):
                    placements, scores = placed(model, pyramid, windows)
                    copies = self._weightings[corpus.truth.classes[each]].copies
                    best = _best_of_levels(placements, scores, copies)
                    notes.append(notes_of(image, each * copies + np.arange(copies), best))
                    lesson = lessons(best, best.visible(model, pyramid), box)[0]
                    taught.append((best.components[0], lesson))
            unique = np.unique(np.vstack(notes), axis=0)
            haul = team.haul(feature_vectors(model, pyramid, noted(unique)), unique)
            return replace(haul, lessons=taught)

        return corpus.each(title, relabelled, sorted({*self._showing(team), *by_image}))

    def _negatives(self, team: Team, image: int, pyramid: Pyramid, windows: Windows) -> Haul:
        """Of each component's windows, the first that are not of its class."""
        model, most = team.model, self._recipe.negative_overlap
        classes, boxes = model.classes[windows.components], windows.visible(model, pyramid)
        windows = windows[self._corpus.truth.negatives(image, classes, boxes, most)]
        placements, _ = placed(model, pyramid, windows[turns(windows.components) < PER_IMAGE])
        rows = feature_vectors(model, pyramid, placements)
        return team.haul(rows, notes_of(image, -1, placements))

    def _shown(self, team: Team, image: int) -> Iterator[tuple[int, IntArray]]:
        """The objects to learn from in an image, each with the components of its class."""
        truth = self._corpus.truth
        for each in truth.of(image):
            if self._is_used[each] and truth.classes[each] in team.components:
                yield each, team.components[truth.classes[each]]

    def _showing(self, team: Team) -> list[int]:
        is_ours = np.isin(self._corpus.truth.classes, team.model.classes)
        return self._corpus.showing(is_ours & self._is_used)

    def _title(self, number: int, team: Mapping[int, object]) -> str:
        some = f"classes {min(team) + 1} to {max(team) + 1}, " * (len(team) < len(self._objects))
        return f"{self.name}, {some}round {number + 1} of {self.rounds}"


def _best_of_levels(placements: Placements, scores: FloatArray, count: int) -> Placements:
    """The best, and then that of each other level with its component and facing, over and over."""
    ranked = placements[np.argsort(-scores, kind="stable")]
    alike = ranked[
        (ranked.components == ranked.components[0]) & (ranked.mirrored == ranked.mirrored[0])
    ]
    return alike[np.resize(np.sort(np.unique(alike.levels, return_index=True)[1]), count)]
