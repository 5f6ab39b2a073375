"""What the table is as a whole: its grain, entities and time axis, and what must not be pooled."""
