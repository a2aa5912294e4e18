"""Draws how many times as fast Stoker is as each rival that matters."""

from collections.abc import Callable, Iterator
from operator import truediv
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib.figure import Figure
from report import BARE, FROM_PYTHON, STOKER, Results
from workloads import WORKLOADS

WIN, TIE, LOSS = "#2b8a3e", "#868e96", "#c92a2a"
NOISE = 1.15  # a lesser lead or lag counts as a tie
BEST_LIBRARY = "From C++, against the fastest library"


def is_library(contestant: str) -> bool:
    return contestant != BARE and STOKER not in contestant


# A heading, Stoker's contestant, and which others are its rivals there.
GROUPS: list[tuple[str, str, Callable[[str], bool]]] = [
    ("From Python, against DataLoader", FROM_PYTHON, {"DataLoader", "torchvision"}.__contains__),
    (BEST_LIBRARY, STOKER, is_library),
    ("From C++, against a hand-written loop", STOKER, {BARE}.__contains__),
]


class Bar(NamedTuple):
    title: str
    rival: str
    lead: float


def bars_of(results: Results, ours: str, is_rival: Callable[[str], bool]) -> Iterator[Bar]:
    for workload, rates in results.items():
        rivals = [name for name in rates if is_rival(name)]
        if rivals and ours in rates:
            lead, rival = min((min(map(truediv, rates[ours], rates[n])), n) for n in rivals)
            yield Bar(WORKLOADS[workload].title, rival, lead)


def draw_chart(results: Results, path: Path) -> None:
    groups = {heading: list(bars_of(results, ours, rivals)) for heading, ours, rivals in GROUPS}
    height = sum(len(bars) + 1.5 for bars in groups.values() if bars)
    figure = Figure(figsize=(8.5, 1.6 + 0.25 * height), layout="constrained")
    figure.suptitle("How many times as fast Stoker is, on two CPU cores", fontweight="bold")
    tried = {name for rates in results.values() for name in rates if is_library(name)}
    libraries = sorted({name.split()[0].removesuffix("'s") for name in tried}, key=str.lower)
    figure.supxlabel(
        "Each bar is Stoker's worse case: the first epoch or later ones. "
        f"Grey is a tie, within {NOISE - 1:.0%}. The scale is logarithmic.\n"
        f"Tried: {', '.join(libraries)}.\nSpeed on a GPU is not measured.",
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
        for title, rival, lead in sorted(bars, key=lambda bar: -bar.lead):
            y += 1
            colour = WIN if lead > NOISE else LOSS if lead < 1 / NOISE else TIE
            axes.text(-0.01, y, title, **beside)
            axes.axhline(y, color="#e9ecef", linewidth=0.6, zorder=0)
            axes.barh(y, lead - 1, left=1, height=0.7, color=colour)
            words = f"{lead:.{0 if lead >= 10 else 1 if lead > NOISE else 2}f}x"
            if heading == BEST_LIBRARY:
                words += f" {rival}"
            axes.text(1.01, y, words, color=colour, **beside | {"ha": "left"})
    axes.axvline(1, color="black", linewidth=0.8)
    ticks = 0.5, 1, 2, 5, 10, 30, 100, 300
    axes.set_xticks(ticks, [f"{tick}x" for tick in ticks])
    axes.set(xlim=(0.3, 300), yticks=[])
    axes.minorticks_off()
    axes.spines[["left", "right", "top"]].set_visible(False)
    figure.savefig(path, dpi=110)
