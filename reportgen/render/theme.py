"""Colours. The series are Okabe and Ito's, which stay apart under the common kinds of colour blindness."""

LIGHT = {
    "page": "#f6f5f1",
    "paper": "#ffffff",
    "ink": "#1c2430",
    "muted": "#596273",
    "rule": "#e1e2e0",
    "grey": "#a9b0bb",
    "accent": "#0b669c",
    "high": "#b3261e",
    "medium": "#8a5a00",
    "low": "#4b6278",
    "s0": "#2b7fb8",
    "s1": "#e08a00",
    "s2": "#009e73",
    "s3": "#cc79a7",
    "s4": "#56b4e9",
    "s5": "#d55e00",
}
DARK = LIGHT | {
    "page": "#12161c",
    "paper": "#1b212a",
    "ink": "#e7eaef",
    "muted": "#a3adbc",
    "rule": "#313a47",
    "grey": "#667182",
    "accent": "#7cc0ee",
    "high": "#ff9b91",
    "medium": "#f0c060",
    "low": "#a9bfd4",
    "s0": "#4a9fd8",
    "s1": "#f0a830",
    "s2": "#2fc095",
    "s4": "#a5daf8",
}
SERIES = [f"s{position}" for position in range(6)]


def palette(accent: str | None, *, dark: bool = False) -> dict[str, str]:
    """The user's accent colours the first series as it is. As text it is shaded until it can be read."""
    colours = DARK if dark else LIGHT
    if accent is None:
        return colours
    channels = [float(channel) for channel in bytes.fromhex(accent[1:])]
    while (_luminance(channels) < 0.3) if dark else (_luminance(channels) > 0.15):
        channels = [channel * 0.95 + 255 * 0.05 * dark for channel in channels]
    readable = "#" + bytes(map(round, channels)).hex()
    return colours | {"accent": readable, "s0": readable if dark else accent}


def _luminance(channels: list[float]) -> float:
    return sum(weight * (channel / 255) ** 2.2 for weight, channel in zip((0.21, 0.72, 0.07), channels, strict=True))
