"""Numbers and lists as they stand in a sentence."""

from collections.abc import Sequence

MINUS = "\N{MINUS SIGN}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def listed(names: Sequence[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def percent(share: float, signed: bool = False) -> str:
    whole = round(share * 100)
    return (f"{whole:+d}%" if signed and whole else f"{whole}%").replace("-", MINUS)


def signed(change: float) -> str:
    return f"{change:+z.2f}".replace("-", MINUS)
