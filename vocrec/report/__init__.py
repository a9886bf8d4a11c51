"""Results laid out for people and spreadsheets."""

#: The format version of the JSON files that hold results.
FORMAT = 1
