"""Types, statistics and associations, finished from the merged summary."""
