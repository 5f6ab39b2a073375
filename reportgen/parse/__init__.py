"""From cells as they were written to numbers, dates, labels and missing values."""
