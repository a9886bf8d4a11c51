"""Results laid out for people and spreadsheets."""
