"""Groups of similar rows."""

from msgspec import Struct


class Clusters(Struct, kw_only=True):
    k: int
