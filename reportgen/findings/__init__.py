"""Rules that say what an analyst would notice. Each module here is found and run by `rules`."""
