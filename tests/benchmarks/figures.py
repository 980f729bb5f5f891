"""A measured figure beside its target."""

import operator
from dataclasses import dataclass

import psutil

_TESTS = {"at least": operator.ge, "at most": operator.le, "under": operator.lt}


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    unit: str
    bound: str
    target: float
    detail: str = ""

    def __str__(self):
        verdict = "met" if _TESTS[self.bound](self.value, self.target) else "MISSED"
        value, target = f"{self.value:.2f}{self.unit}", f"{self.bound} {self.target:g}{self.unit}"
        return f"{self.what:<52} {value:>10}  {target:<15} {verdict}\n    {self.detail}".rstrip()


def listed(values, digits=2):
    return ", ".join(f"{value:.{digits}f}" for value in values)


def memory_of(process: psutil.Process):
    """Where it can, it counts a page once, even if the process has mapped its file twice."""
    memory = process.memory_full_info()
    return getattr(memory, "pss", memory.rss)
