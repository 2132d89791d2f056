"""Dates and durations, which SPSS, Stata and SAS store as numbers with a display format."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

_DAY = 86_400
_EARLIEST, _LATEST = np.datetime64("1700-01-01"), np.datetime64("2250-01-01")


@dataclass(frozen=True)
class Scale:
    """What one unit of the stored number is. Without an origin, the number is a duration."""

    origin: str | None
    seconds: float = 1
    months: int = 0


_SAS_SCALES = {
    r"TIME|TIMEAMPM|HHMM|HOUR|MMSS|TOD|[BE]8601[TL][MZ]|IS8601[TL][MZ]|NLTIM\w*": Scale(None),
    r"DATETIME|DATEAMPM|MDYAMPM|DT\w+|[BE]8601D[NTXZ]|IS8601D[NTZ]|NLDATM\w*|\w{3}DFDT": Scale("1960"),
    r"DATE|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|MONYY|YYMON|WEEKDAT[EX]|WORDDAT[EX]|JULIAN|"
    r"[BE]8601DA|IS8601DA|NLDATE\w*|\w{3}DF(DD|DE|MY|WDX|WKX)|YEAR|MONNAME|DOWNAME|WEEK[UVW]": Scale(
        "1960", _DAY
    ),
}
_SCALES = {
    "SPSS": {
        r"[DM]?TIME": Scale(None),
        r"[AEJS]?DATE|DATETIME|YMDHMS|MOYR|QYR|WKYR": Scale("1582-10-14"),
    },
    "Stata": {
        r"%-?t[cC][Hh:M.Ss_!aApPm]+": Scale(None, 0.001),
        r"%-?t[cC].*": Scale("1960", 0.001),
        r"%-?t?d.*": Scale("1960", _DAY),
        r"%-?tw.*": Scale("1960", _DAY * 365.2425 / 52),
        r"%-?tm.*": Scale("1960", months=1),
        r"%-?tq.*": Scale("1960", months=3),
        r"%-?th.*": Scale("1960", months=6),
    },
    "SAS": _SAS_SCALES,
    "SAS transport": _SAS_SCALES,
}


def scale_of(format_name: str, display: str | None) -> Scale | None:
    name = display or ""
    if format_name != "Stata":
        name = re.sub(r"\d*\.?\d*$", "", name.upper())
    return next(
        (scale for pattern, scale in _SCALES[format_name].items() if re.fullmatch(pattern, name)), None
    )


def converted(numbers: pa.Array, scale: Scale) -> tuple[pa.Array, int]:
    """Timestamps, or seconds for a duration; and how many numbers are no date, and became gaps."""
    values = numbers.cast(pa.float64()).to_numpy(zero_copy_only=False)
    if scale.origin is None:
        return pa.array(values * scale.seconds, from_pandas=True), 0
    amounts = np.clip(values, -1e18, 1e18) * (scale.months or scale.seconds * 1000)
    unit = "M" if scale.months else "ms"
    origin = np.datetime64(scale.origin).astype(f"datetime64[{unit}]")
    low, high = ((limit.astype(origin.dtype) - origin).astype(float) for limit in (_EARLIEST, _LATEST))
    is_date = (amounts >= low) & (amounts <= high)
    dates = origin + np.rint(np.where(is_date, amounts, 0)).astype(f"timedelta64[{unit}]")
    dates = dates.astype("datetime64[D]") if scale.seconds >= _DAY else dates
    return pa.array(dates.astype("datetime64[ms]"), mask=~is_date), int((~is_date & ~np.isnan(values)).sum())
