from vocrec.arrays import Array

def add_scores(
    starts: Array,
    places: Array,
    rows: int,
    columns: int,
    corners: Array,
    of_counts: Array,
    turns: Array,
    weights: Array,
    outputs: int,
    scores: Array,
) -> None: ...
