"""The page's counterpart of the `hash` command."""

from pathlib import Path

from .. import dialogue
from ..classic.clkhash.files import Header, write_clks
from ..classic.clkhash.spec import read_spec
from ..files import read_small
from ..mapping import Mapping
from .session import Download, Session, answer


class Feature:
    def __init__(self, session: Session) -> None:
        self._progress = session.progress

    def hash(self, data: str, schema: str, secret: str, header: Header, validate: bool) -> list[str]:
        spec = read_spec(read_small(Path(schema)))

        def write(mapping: Mapping) -> int:
            return write_clks(
                spec,
                secret.strip(),
                Path(data),
                Download(),
                mapping=mapping,
                header=header,
                validate=validate,
                progress=self._progress,
            )

        return [f"{dialogue.with_answers(write, Mapping(), answer):,} CLKs of {spec.bits:,} bits.", *spec.warnings]
