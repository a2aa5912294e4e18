"""Draws how many times as fast Stoker is as each rival that matters."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib.figure import Figure
from report import BARE, FROM_PYTHON, STOKER, Results
from workloads import WORKLOADS

WIN, TIE, LOSS = "#2b8a3e", "#868e96", "#c92a2a"
NOISE = 1.15  # a lesser lead or lag counts as a tie

# A heading, Stoker's contestant, and which others are its rivals there.
GROUPS: list[tuple[str, str, Callable[[str], bool]]] = [
    ("From Python, against DataLoader", FROM_PYTHON, {"DataLoader", "torchvision"}.__contains__),
    ("From C++, against the fastest library", STOKER, lambda n: n != BARE and STOKER not in n),
    ("From C++, against a hand-written loop", STOKER, {BARE}.__contains__),
]


class Bar(NamedTuple):
    title: str
    rival: str
    lead: float
    later_lead: float


def bars_of(results: Results, ours: str, is_rival: Callable[[str], bool]) -> Iterator[Bar]:
    for workload, rates in results.items():
        rivals = [name for name in rates if is_rival(name)]
        if rivals and ours in rates:
            first = max(rivals, key=lambda name: rates[name].from_open)
            lead = rates[ours].from_open / rates[first].from_open
            later_lead = rates[ours].later / max(rates[name].later for name in rivals)
            yield Bar(WORKLOADS[workload].title, first, lead, later_lead)


def draw_chart(results: Results, path: Path) -> None:
    groups = {heading: list(bars_of(results, ours, rivals)) for heading, ours, rivals in GROUPS}
    height = sum(len(bars) + 1.5 for bars in groups.values() if bars)
    figure = Figure(figsize=(8.5, 1.3 + 0.25 * height), layout="constrained")
    figure.suptitle("How many times as fast Stoker is, on two CPU cores", fontweight="bold")
    figure.supxlabel(
        "Bars: from opening the data to the end of one epoch. Ticks: later epochs. "
        "Speed on a GPU is not measured.",
        fontsize=9,
    )
    axes = figure.add_subplot(xscale="log", ylim=(height + 0.2, 0))
    beside: dict[str, Any] = {
        "transform": axes.get_yaxis_transform(),
        "ha": "right",
        "va": "center",
    }
    y = -0.5
    for heading, bars in groups.items():
        if not bars:
            continue
        y += 1.5
        axes.text(-0.01, y - 0.2, heading, fontweight="bold", **beside)
        for title, rival, lead, later_lead in sorted(bars, key=lambda bar: -bar.lead):
            y += 1
            colour = WIN if lead > NOISE else LOSS if lead < 1 / NOISE else TIE
            axes.text(-0.01, y, title, **beside)
            axes.axhline(y, color="#e9ecef", linewidth=0.6, zorder=0)
            axes.barh(y, lead - 1, left=1, height=0.7, color=colour)
            axes.plot(later_lead, y, "|", color="black")
            words = f"{lead:.{0 if lead >= 10 else 1 if lead > NOISE else 2}f}x {rival}"
            axes.text(1.01, y, words, color=colour, **beside | {"ha": "left"})
    axes.axvline(1, color="black", linewidth=0.8)
    ticks = 0.5, 1, 2, 5, 10, 30, 100, 300
    axes.set_xticks(ticks, [f"{tick}x" for tick in ticks])
    axes.set(xlim=(0.3, 700), yticks=[])
    axes.minorticks_off()
    axes.spines[["left", "right", "top"]].set_visible(False)
    figure.savefig(path, dpi=110)
