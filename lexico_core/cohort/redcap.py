"""REDCap's exports, in which a repeating form adds rows of its own."""

from __future__ import annotations

from dataclasses import dataclass

import pandas as pd

from .. import text
from ..study import LongLayout
from .names import is_named_like_id, words_in

_ROLES = {"eventname": "event", "repeatinstrument": "form", "repeatinstance": "instance"}


@dataclass(frozen=True)
class _Export:
    event: str | None = None
    form: str | None = None
    instance: str | None = None


def _export(frame: pd.DataFrame) -> _Export:
    roles = {_ROLES.get("".join(words_in(name)).removeprefix("redcap")): name for name in frame.columns[:12]}
    return _Export(roles.get("event"), roles.get("form"), roles.get("instance"))


def redcap_layout(frame: pd.DataFrame) -> LongLayout | None:
    """By record and event. A project without events has its visits in a repeating form."""
    export = _export(frame)
    times = [name for name in (export.event, export.instance) if name and frame[name].nunique() > 1]
    if not times or not export.instance:
        return None
    others = [name for name in frame if name not in (export.event, export.form, export.instance)]
    record = next((name for name in others[:3] if is_named_like_id(name)), frame.columns[0])
    return LongLayout((record,), times[0], (), "last")


def without_repeating_forms(frame: pd.DataFrame, layout: LongLayout) -> tuple[pd.DataFrame, list[str]]:
    """A form such as a medication log fills up over the whole follow-up, whichever event holds it."""
    export = _export(frame)
    if not export.instance or export.instance in layout.ids:
        return frame, []
    forms = frame[export.form] if export.form else pd.Series(None, frame.index, object)
    is_aside = forms.notna()
    if layout.time == export.instance:
        is_aside &= ~forms.isin(forms.mode().head(1))
        frame = frame.assign(**{export.instance: frame[export.instance].fillna(1)})
    elif layout.time != export.event:
        return frame, []
    kept = frame[~is_aside]
    emptied = [name for name in frame if frame[name].notna().any() and kept[name].isna().all()]
    bookkeeping = [name for name in (export.form, export.instance) if name and name != layout.time]
    own = [name for name in emptied if name not in bookkeeping]
    note = (
        f"Set aside: {text.counted(int(is_aside.sum()), 'row')} of the repeating form "
        f"{text.quoted(list(map(str, forms[is_aside].unique())))}"
        + (f", with {text.quoted(own)}" if own else "")
        + ". Its entries may be later than the event that holds them."
    )
    dropped = [name for name in {*own, *bookkeeping} if name not in (*layout.ids, layout.time)]
    return kept.drop(columns=dropped), [note] if is_aside.any() else []
