"""REDCap's exports, in which a repeating form adds rows of its own."""

from __future__ import annotations

from typing import NamedTuple

import pandas as pd

from .. import text
from ..names.tokenizer import letters_of
from ..study import LongLayout


class Export(NamedTuple):
    """REDCap's own columns."""

    event: str | None
    form: str | None
    instance: str | None


def export_of(frame: pd.DataFrame) -> Export:
    named = {letters_of(name).removeprefix("redcap"): name for name in frame}
    return Export(*map(named.get, ("eventname", "repeatinstrument", "repeatinstance")))


def without_repeating_forms(frame: pd.DataFrame, layout: LongLayout) -> tuple[pd.DataFrame, list[str]]:
    """A form such as a medication log fills up over the whole follow-up, whichever event holds it."""
    export = export_of(frame)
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
