"""Turns the results of compare.py into a table and a chart."""

from pathlib import Path
from typing import NamedTuple

STOKER, CACHED, BARE = "Stoker", "Stoker, cached", "bare loop"
COLOURS = {"Stoker": "#d9480f", "bare": "#ced4da"}  # by a name's first word


class Rates(NamedTuple):
    """Samples per second."""

    from_open: float
    later: float


Results = dict[str, dict[str, Rates]]


def in_thousands(rate: float) -> str:
    return f"{rate / 1e3:,.{2 if rate < 2e3 else 1 if rate < 2e4 else 0}f}"


def ranked(rates: dict[str, Rates]) -> list[tuple[str, Rates]]:
    return sorted(rates.items(), key=lambda entry: -entry[1].from_open)


def table(results: Results) -> str:
    lines = [
        "| Workload | Contestant | From open | Stoker's lead | Later epochs | Stoker's lead |",
        "|---|---|--:|--:|--:|--:|",
    ]
    for workload, rates in results.items():
        for place, (name, theirs) in enumerate(ranked(rates)):
            cells = [f"`{workload}`" if place == 0 else "", name]
            for rate, ours in zip(theirs, rates[STOKER], strict=True):
                cells += [in_thousands(rate), "" if name == STOKER else f"{ours / rate:.2f}x"]
            lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"


def draw_chart(results: Results, path: Path) -> None:
    from matplotlib.figure import Figure

    rows = (len(results) + 1) // 2
    figure = Figure(figsize=(9, 0.5 + 1.5 * rows), layout="constrained")
    figure.suptitle("Thousands of samples a second on the CPU, from open to the end of one epoch")
    for place, (workload, rates) in enumerate(results.items(), 1):
        axes = figure.add_subplot(rows, 2, place)
        entries = ranked(rates)[::-1]
        colours = [COLOURS.get(name.split()[0].rstrip(","), "#748ffc") for name, _ in entries]
        bars = axes.barh(
            [name for name, _ in entries], [r.from_open / 1e3 for _, r in entries], color=colours
        )
        axes.bar_label(bars, [in_thousands(r.from_open) for _, r in entries], padding=3, fontsize=8)
        axes.set_title(workload, loc="left", fontsize=10, fontweight="bold")
        axes.tick_params(labelsize=8, left=False)
        axes.set_xticks([])
        axes.margins(x=0.15)
        axes.spines[:].set_visible(False)
    figure.savefig(path, dpi=110)
