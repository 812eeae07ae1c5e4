"""A comparison as one table of text, with a column for each method."""

from collections.abc import Callable, Iterator

from steam_cleaner.evaluation.comparison import Comparison
from steam_cleaner.evaluation.methods import OURS
from steam_cleaner.evaluation.metrics import FAR_M, Figures
from steam_cleaner.evaluation.trials import DRAGGED_SHARE, Group

_TITLES: dict[Group, str] = {
    "trained": "Added faults, of the kinds that models train on",
    "unseen": "Added faults, of kinds that no model trains on",
    "run_offs": "Added run-offs of 20 to 200 m",
    "dragged": f"The same, with the velocity following {DRAGGED_SHARE:.0%} of the error",
    "recorded": "The logs' own errors, against their true_* columns",
    "clean": "No faults added",
}
_FOOTNOTES = (
    "Errors are in metres, and are geometric means over the flights.",
    "Each baseline is tuned on each flight, knowing the answers. steam_cleaner is not tuned.",
    "'rules only' is steam_cleaner with a threshold and a plain forecast in place of its networks.",
    "'times ours' compares with the live steam_cleaner, also for the methods with the whole log.",
    "* Our re-implementation of its method, which was made for an airliner's torn fixes at 1 Hz.",
)
_OFFLINE = ("robust_smoother", "steam_cleaner_hindsight")
_LABEL_WIDTH, _COLUMN_WIDTH = 19, 9

Row = tuple[str, Callable[[Figures], str]]


def format_table(comparison: Comparison, aided: Comparison | None = None) -> str:
    lines = _lines(comparison)
    if aided:
        lines += [
            "",
            "",
            f"With aids. Flights that have them: {len(aided.flights)}.",
            *_lines(aided),
        ]
    return "\n".join([*lines, "", *_FOOTNOTES])


def _lines(comparison: Comparison) -> list[str]:
    """The live methods, and then those that see the whole log, so that both fit a terminal."""
    live = [name for name in comparison.methods if name not in _OFFLINE]
    offline = [name for name in comparison.methods if name in _OFFLINE]
    lines = _columns(comparison, live)
    return [*lines, "", "With the whole log:", *_columns(comparison, offline)] if offline else lines


def _columns(comparison: Comparison, names: list[str]) -> list[str]:
    columns = [comparison.figures(name) for name in names]
    ours = comparison.figures(OURS)
    headings = zip(*(comparison.methods[name].heading for name in names), strict=True)
    lines = [_line("", list(words)) for words in headings]
    for group, title in _TITLES.items():
        if group in ours:
            lines += ["", title]
            for label, cell in _rows(group, ours[group]):
                cells = [cell(column[group]) for column in columns]
                if set(cells) != {"-"}:
                    lines.append(_line(label, cells))
    return lines


def _rows(group: Group, ours: Figures) -> Iterator[Row]:
    if group != "clean":
        yield "mean error", lambda f: _number(f.error_m)
        yield "  times ours", lambda f: _number(f.error_m / ours.error_m)
        for kind in ours.error_by_kind_m:
            yield _kind_row(kind)
        yield "worst 1% of errors", lambda f: _number(f.worst_1_percent_m)
        yield "altitude error", lambda f: _number(f.altitude_error_m)
        yield "recall", lambda f: _percent(f.recall)
        yield "precision", lambda f: _percent(f.precision)
        yield "inside 95% circle", lambda f: _percent(f.inside_95_percent_circle)
        yield "sigma over error", lambda f: _number(f.median_sigma_over_error)
    if group in ("clean", "recorded"):
        yield "false alarms", lambda f: _percent(f.false_alarms, 3)
        yield f"  moved over {FAR_M:g} m", lambda f: _percent(f.false_alarms_over_5_m, 3)


def _kind_row(kind: str) -> Row:
    return f"  {kind.replace('_', ' ')}", lambda f: _number(f.error_by_kind_m[kind])


def _line(label: str, cells: list[str]) -> str:
    return label.ljust(_LABEL_WIDTH) + "".join(f" {c}".rjust(_COLUMN_WIDTH) for c in cells)


def _number(value: float) -> str:
    if value != value:
        return "-"
    return f"{value:.{2 if value < 10 else 1 if value < 100 else 0}f}"


def _percent(share: float, digits: int = 1) -> str:
    return "-" if share != share else f"{share:.{digits}%}"
