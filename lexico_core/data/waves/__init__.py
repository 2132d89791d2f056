"""Find repeated measurements from column names alone, and put times in order."""

from lexico_core.data.waves.detect import WaveDetection, detect_waves
from lexico_core.data.waves.grouping import Grouping
from lexico_core.data.waves.labels import order_times
from lexico_core.data.waves.pattern import group_by_pattern

__all__ = ["Grouping", "WaveDetection", "detect_waves", "group_by_pattern", "order_times"]
