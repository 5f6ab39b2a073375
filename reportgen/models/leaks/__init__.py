"""Variables that give the target away: by formula, by being filled in, or by value."""
