"""Colours that hold on light and dark backgrounds, and under the common kinds of colour blindness."""

import numpy as np

# Lightness falls steadily from the oldest wave to the newest, so the order survives in grey too.
_WAVE_STOPS = np.array([[244, 238, 168], [158, 214, 178], [66, 174, 196], [38, 110, 184], [52, 62, 160]])
STATIC = "#c3c7cf"
ACCENT = "#2f6fd0"
MARK = "#c2307c"
SECOND = "#e08a00"
_TWO_CLASSES = ("#9aa3b5", "#e0641c")
_MORE_CLASSES = ("#e0641c", "#8f6bc7", "#1f9e89", "#e3b505", "#cc79a7", "#56b4e9", "#8c564b", "#9aa3b5")


def of_wave(wave: float, n_waves: int) -> str:
    if wave < 0:
        return STATIC
    place = wave / (n_waves - 1) if n_waves > 1 else 1
    stops = np.linspace(0, 1, len(_WAVE_STOPS))
    return "#" + "".join(f"{round(np.interp(place, stops, channel)):02x}" for channel in _WAVE_STOPS.T)


def of_class(index: int, n_classes: int) -> str:
    return _TWO_CLASSES[index] if n_classes == 2 else _MORE_CLASSES[index % len(_MORE_CLASSES)]


def of_classes(classes: tuple[str, ...]) -> list[tuple[str, str]]:
    return [(name, of_class(index, len(classes))) for index, name in enumerate(classes)]


def ink_on(colour: str) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return "#14181f" if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 135 else "#ffffff"
