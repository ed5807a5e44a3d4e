"""Counts and durations as people type them."""

import re
from typing import SupportsIndex

from lifecore.errors import BadInput
from lifecore.text import quote

MAX_COUNT_BITS = 1024
_MILLISECONDS = {"ms": 1, "s": 1000, "m": 60_000, "h": 3_600_000, "d": 86_400_000}
_AMOUNT = r"(\d{1,12}(?:\.\d*)?|\.\d+)\s*(ms|s|m|h|d)(?:ec|econd|in|inute|our|r|ay)?s?\s*"


def parse_count(text: str, what: str) -> int:
    """Read a whole number from 0 up, written like 1000, 1_000, 1e6, 2.5e3 or 2^30."""
    plain = text.strip().lower().replace("_", "").replace("**", "^")
    if re.fullmatch(r"\d{1,3}(,\d{3})+", plain):
        plain = plain.replace(",", "")
    count: int
    if power := re.fullmatch(r"(\d{1,20})\^(\d{1,4})", plain):
        count, remainder = int(power[1]) ** int(power[2]), 0
    elif decimal := re.fullmatch(r"\+?(\d{1,400})(?:\.(\d{0,400}))?(?:e\+?(\d{1,4}))?", plain):
        whole, fraction, exponent = decimal.groups("")
        scaled = int(whole + fraction) * 10 ** int(exponent or 0)
        count, remainder = divmod(scaled, 10 ** len(fraction))
    else:
        count, remainder = 0, 1
    if remainder:
        raise BadInput(
            f"{what} must be a whole number from 0 up, such as 1000, 1e6 or 2^30, "
            f"not {quote(text)}."
        )
    if count > 1 << MAX_COUNT_BITS:
        raise BadInput(f"{what} is too large: the limit is 2^{MAX_COUNT_BITS}.")
    return count


def as_integer(value: object, what: str) -> int | None:
    """Return an integer given as a number or as text, or None for None."""
    if isinstance(value, str):
        return parse_count(value, what)
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if value is None or isinstance(value, SupportsIndex):
        return None if value is None else int(value)
    raise BadInput(f"{what} must be a whole number, not {quote(str(value))}.")


def as_count(value: object, what: str) -> int | None:
    """Like `as_integer`, for one from 0 up."""
    count = as_integer(value, what)
    if count is not None and not 0 <= count <= 1 << MAX_COUNT_BITS:
        raise BadInput(f"{what} must be a whole number from 0 to 2^{MAX_COUNT_BITS}.")
    return count


def as_flag(value: object, what: str) -> bool:
    """Return a truth value, which text must spell as true or false."""
    if not isinstance(value, str):
        return bool(value)
    if value.lower() not in ("true", "false"):
        raise BadInput(f"{what} must be true or false, not {quote(value)}.")
    return value.lower() == "true"


def parse_seconds(text: str, what: str) -> float:
    """Read a duration written like 90, 1.5s, 500ms, 10m or 1h30m."""
    plain = text.strip().lower()
    if re.fullmatch(r"[\d.]+", plain):
        plain += "s"
    if len(plain) > 64 or not re.fullmatch(f"(?:{_AMOUNT})+", plain):
        raise BadInput(f"{what} must be a duration such as 2s, 500ms or 10m, not {quote(text)}.")
    amounts = re.findall(_AMOUNT, plain)
    return sum(float(number) * _MILLISECONDS[unit] for number, unit in amounts) / 1000
