"""The audit of a target, and its baseline models."""

from msgspec import Struct


class Audit(Struct, kw_only=True):
    column: str


class Models(Struct, kw_only=True):
    target: str
