"""What users may set for a training run."""

from dataclasses import dataclass

from steam_cleaner.core.errors import InputError
from steam_cleaner.core.parameters import Checked, parameter, specs


@dataclass(frozen=True)
class Settings(Checked):
    seed: int = parameter(0, "Seeds everything that is random.", "", (0, 2**32))
    effort: float = parameter(
        1.0, "Scales how many flights are flown, and so the time taken.", "", (0.001, 10)
    )
    window: int = parameter(
        12, "Window length: how many chords of the track the predictor reads.", "", (3, 16)
    )
    stride: int = parameter(3, "Fixes between the predictor's training windows.", "", (1, 100))
    class_weight: float = parameter(
        1.0,
        "Extra weight on bad fixes. Each fix is already weighed by the metres at stake. "
        "More catches more, and raises more false alarms.",
        "",
        (0.01, 100),
    )
    width: int = parameter(128, "Network size: units in the first hidden layer.", "", (8, 512))
    min_speed: float = parameter(0.0, "Leave out logged fixes slower than this.", "m/s", (0, 500))

    def __post_init__(self) -> None:
        super().__post_init__()
        for spec in specs(self):
            value = getattr(self, spec.name)
            if isinstance(spec.default, int) and not isinstance(value, int):
                raise InputError(f"{spec.name} must be a whole number, not {value!r}")

    @property
    def changes_shape(self) -> bool:
        """Whether these settings rule out starting from the shipped weights."""
        return (self.window, self.width) != (Settings.window, Settings.width)


SWEEPABLE = ("window", "stride", "class_weight", "width")
