"""How much a class's objects and negatives count, which depends on how many objects it has.

With few objects and a small C, every one lies inside the margin, and the weights are their mean
less that of the hardest few negatives. Both means are then noisy. So an object is shared between
copies from neighbouring levels, and negatives count for less, which draws more of them in.
"""

from dataclasses import dataclass

import numpy as np

#: An object costs so many times C: it stands for its mirror image too, and has extra weight.
OBJECT_COST = 6.0
#: A class has up to so many copies in all, and up to so many of an object.
COPIES, MOST_COPIES = 1500, 6
#: A component's objects weigh as much as so many negatives, within these limits for each.
BALANCE, RATIOS = 400, (3, 12)


@dataclass(frozen=True)
class Weighting:
    copies: int  # of each object
    ratio: float  # of an object's cost to a negative's

    @classmethod
    def of(cls, objects: int, components: int, room: int) -> Weighting:
        """The negatives that fit a component's `room` must be able to outweigh its objects."""
        each = objects / components
        ratio = min(float(np.clip(BALANCE / each, *RATIOS)), room / (3 * each))
        return cls(int(np.clip(min(COPIES, room // 3) // objects, 1, MOST_COPIES)), ratio)

    @property
    def costs(self) -> tuple[float, float]:
        """Of a copy and of a negative, in units of C."""
        return OBJECT_COST / self.copies, OBJECT_COST / self.ratio
