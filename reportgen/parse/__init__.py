"""Cells become values: numbers, dates, labels or missing."""
