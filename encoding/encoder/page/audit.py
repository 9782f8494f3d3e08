"""The quick privacy measures of the file that has been checked."""

from ..audit import audit, printing, wording
from ..documents import to_plain
from ..errors import EncoderError
from .session import Download, Json, Session

_MOST_PEOPLE = 200_000  # the audit holds its uploads in memory


class Feature:
    _report: Json

    def __init__(self, session: Session) -> None:
        self._session = session

    def measure(self) -> list[Json]:
        session = self._session
        if len(session.extract.records.one_each) > _MOST_PEOPLE:
            raise EncoderError(f"The page measures up to {_MOST_PEOPLE:,} people. Use veilmatch-encoder audit.")
        self._report = audit([session.extract.records], session.pack.schema, quick=True, progress=session.progress)
        return [to_plain(section) for section in wording.sections(self._report)]

    def write(self) -> None:
        Download().write(printing.page(self._report).encode())
