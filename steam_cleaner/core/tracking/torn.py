"""How the sound coordinate of a torn fix improves the forecast that replaces it."""

from steam_cleaner.core.motion.predictor import Forecast


def given_one_axis(forecast: Forecast, innovation: complex, axis: complex) -> tuple[complex, float]:
    """Return a correction and its variance, given that `innovation` is real along `axis`."""
    along_m2, cross_m2 = forecast.sigma_along_m**2, forecast.sigma_cross_m**2
    turned = axis / forecast.heading
    variance_m2 = along_m2 * turned.real**2 + cross_m2 * turned.imag**2
    gain = complex(along_m2 * turned.real, cross_m2 * turned.imag) / variance_m2
    return gain * forecast.heading * (innovation / axis).real, along_m2 * cross_m2 / variance_m2
