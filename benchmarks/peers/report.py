"""The results of compare.py, and their table."""

from typing import NamedTuple

STOKER, CACHED, FROM_PYTHON, BARE = "Stoker", "Stoker, cached", "Stoker to PyTorch", "bare loop"


class Rates(NamedTuple):
    """Samples per second."""

    from_open: float
    later: float


Results = dict[str, dict[str, Rates]]


def in_thousands(rate: float) -> str:
    return f"{rate / 1e3:,.{2 if rate < 2e3 else 1 if rate < 2e4 else 0}f}"


def table(results: Results) -> str:
    lines = [
        "| Workload | Contestant | From open | Stoker's lead | Later epochs | Stoker's lead |",
        "|---|---|--:|--:|--:|--:|",
    ]
    for workload, rates in results.items():
        main = STOKER if STOKER in rates else FROM_PYTHON
        ranked = sorted(rates.items(), key=lambda entry: -entry[1].from_open)
        for place, (name, theirs) in enumerate(ranked):
            cells = [f"`{workload}`" if place == 0 else "", name]
            for rate, ours in zip(theirs, rates[main], strict=True):
                cells += [in_thousands(rate), "" if name == main else f"{ours / rate:.2f}x"]
            lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"
