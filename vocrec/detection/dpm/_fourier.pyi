from vocrec.arrays import Array, FloatArray, IntArray

def forward(
    cells: Array,
    outside: Array,
    tiles: IntArray,
    spectra: IntArray,
    scales: FloatArray,
    length: float,
) -> None: ...
def respond(
    spectra: IntArray,
    scales: FloatArray,
    places: IntArray,
    filters: IntArray,
    filter_scales: FloatArray,
    responses: FloatArray,
) -> None: ...
