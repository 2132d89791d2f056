"""Keep an upload and its study through a reload, for that browser tab alone.

The tab stores a random token, and the study, which has no rows. The token finds the data while the
server still holds the tab's last session. After that, the same file brings the study back.
"""

from __future__ import annotations

from weakref import WeakValueDictionary

from lexico_core.study import Study
from lexico_core.workspace import Workspace

from . import session
from .components import component
from .visitor import Visitor

_by_token: WeakValueDictionary[str, Visitor] = WeakValueDictionary()
_keeper = component(
    "keeper",
    "",
    """
function draw(parent, { work, mayComeBack }, report) {
  const kept = sessionStorage.getItem("lexico");
  if (work) sessionStorage.setItem("lexico", JSON.stringify(work));
  else if (kept && mayComeBack) report(JSON.parse(kept));
}
""",
)


def keep_work(place: str = "page") -> None:
    """A fragment that changes the study calls this too, with a `place` of its own."""
    visitor, work = session.visitor(), None
    if visitor.upload:
        _by_token[visitor.token] = visitor
        work = {
            "token": visitor.token,
            "study": visitor.study.to_json(),
            "guess": visitor.guessed_outcome or "",
        }
    _keeper(place, {"work": work, "mayComeBack": visitor.may_come_back}, _come_back)


def _come_back(work: dict[str, str]) -> None:
    if not session.visitor().may_come_back:
        return
    session.visitor().may_come_back = False
    if last := _by_token.get(work["token"]):
        session.load(Workspace(last.workspace.table), last.study)
        session.visitor().upload = last.upload
    else:
        study = session.visitor().last_study = Study.from_json(work["study"])
        session.tell(
            f"Your data is no longer here. Upload {study.source.name} again, and every choice comes back."
        )
    session.visitor().guessed_outcome = work.get("guess")
