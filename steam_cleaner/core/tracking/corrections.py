"""Two ways in which a bad fix can still improve the forecast that replaces it."""

from steam_cleaner.core.motion.predictor import Forecast


def given_one_axis(forecast: Forecast, innovation: complex, axis: complex) -> tuple[complex, float]:
    """Return a correction and its variance, given that `innovation` is real along `axis`."""
    along_m2, cross_m2 = forecast.sigma_along_m**2, forecast.sigma_cross_m**2
    turned = axis / forecast.heading
    variance_m2 = along_m2 * turned.real**2 + cross_m2 * turned.imag**2
    gain = complex(along_m2 * turned.real, cross_m2 * turned.imag) / variance_m2
    return gain * forecast.heading * (innovation / axis).real, along_m2 * cross_m2 / variance_m2


def through_scatter(scatter: list[tuple[complex, float]]) -> complex:
    """Correct a blind forecast by scattered fixes, which are poor but not useless.

    The forecast's error is taken to be one random vector that grows with its sigma.
    """
    noise_m2 = sum(abs(innovation) ** 2 for innovation, _ in scatter) / len(scatter)
    pull = sum(innovation * sigma_m for innovation, sigma_m in scatter)
    weight = sum(sigma_m * sigma_m for _, sigma_m in scatter)
    return scatter[-1][1] * pull / (noise_m2 + weight) if len(scatter) > 1 else 0j
