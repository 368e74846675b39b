"""Results, and their goals."""

from dataclasses import dataclass

HEADER = "| Step | Backend | glass | Baseline | Ratio | Goal | Met |\n|---|---|---|---|---|---|---|"


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 20 else f"{value:.1f}" if value >= 2 else f"{value:.2f}"


@dataclass
class Row:
    """Give at most one of the goals `within`, `faster` and `under`."""

    step: str
    value: float
    baseline: tuple[str, float] | None = None
    within: float | None = None
    faster: float | None = None
    under: float | None = None
    unit: str = "ms"

    def markdown(self, backend: str) -> str:
        baseline = ratio = goal = ""
        met = None
        if self.baseline:
            name, theirs = self.baseline
            baseline, cost = f"{name} {number(theirs)} {self.unit}", self.value / theirs
            is_race = self.faster and cost < 1
            ratio = f"{number(1 / cost)}x faster" if is_race else f"{number(cost)}x"
            if self.under:
                ratio = ""
            if self.within:
                goal, met = f"within {self.within:g}x", cost <= self.within
            if self.faster:
                goal, met = f"{self.faster:g}x faster", cost * self.faster <= 1
        if self.under:
            goal, met = f"under {self.under:g} {self.unit}", self.value < self.under
        verdict = {True: "yes", False: "**no**", None: ""}[met]
        value = f"{number(self.value)} {self.unit}"
        return f"| {' | '.join([self.step, backend, value, baseline, ratio, goal, verdict])} |"
