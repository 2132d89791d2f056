"""Check the settings that come from a link or a command line, and say in plain words what is allowed."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import msgspec
from msgspec.inspect import BoolType, IntType, LiteralType, NoneType, UnionType, type_info

from .errors import InputError
from .study import Plan, Settings

Choices = TypeVar("Choices", Settings, Plan)


def checked(kind: type[Choices], values: dict[str, Any], name_of: Callable[[str], str] = str) -> Choices:
    """Settings or a plan from a link or a command line, where numbers may still be text."""
    with suppress(KeyError, TypeError, ValueError):  # msgspec reads no text as a number beside "auto"
        values = values | {"threshold_gain": float(values["threshold_gain"])}
    for field in type_info(kind).fields:  # type: ignore[attr-defined]
        try:
            if field.name in values:
                msgspec.convert({field.name: values[field.name]}, kind, strict=False)
        except msgspec.ValidationError as error:
            raise InputError(f"{name_of(field.name)} must be {_in_words(field.type)}.") from error
    return msgspec.convert(values, kind, strict=False)


def _in_words(allowed: Any) -> str:
    if isinstance(allowed, UnionType):
        return ", or ".join(_in_words(one) for one in allowed.types if not isinstance(one, NoneType))
    if isinstance(allowed, LiteralType):
        return " or ".join(map(str, allowed.values))
    if isinstance(allowed, BoolType):
        return "true or false"
    limits = {"at least": allowed.ge, "above": allowed.gt, "at most": allowed.le, "below": allowed.lt}
    within = " and ".join(f"{words} {limit:,}" for words, limit in limits.items() if limit is not None)
    return f"a {'whole ' * isinstance(allowed, IntType)}number that is {within}"
