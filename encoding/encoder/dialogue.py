"""What the command and the page both tell a custodian, and ask."""

import json
from collections.abc import Callable
from pathlib import Path
from traceback import extract_tb
from typing import TypeVar

from .custodian import Receipt
from .errors import EncoderError
from .files import read_small
from .json_text import parse_json
from .mapping import Mapping
from .pack import Pack
from .preview import Preview, preview
from .questions import Question
from .schema import Schema

T = TypeVar("T")


def with_answers(work: Callable[[Mapping], T], mapping: Mapping, ask: Callable[[Question], str]) -> T:
    """Tries the work again after each question that it raises, with the answer in the mapping."""
    while True:
        try:
            return work(mapping)
        except Question as question:
            mapping = mapping.answered(question.key, ask(question))


def answered_preview(data: Path, schema: Schema | None, mapping: Mapping, ask: Callable[[Question], str]) -> Preview:
    def look(mapping: Mapping) -> Preview:
        shown = preview(data, schema.fields, mapping, schema.stand_ins) if schema else preview(data, None, mapping)
        if shown.question:
            raise shown.question
        return shown

    return with_answers(look, mapping, ask)


def cleaned_columns(shown: Preview) -> dict[str, list[str]]:
    return {
        (prefix + part).replace("_", " ").capitalize(): values
        for prefix, parts in (("", shown.cleaned), ("former ", shown.former))
        for part, values in parts.items()
    }


def read_mapping(path: Path | None) -> Mapping:
    """Without a file, the empty mapping, which leaves everything to be proposed."""
    try:
        return Mapping.from_dict(parse_json(read_small(path))) if path else Mapping()
    except ValueError:
        raise EncoderError("The mapping file is not JSON of at most 1 MB. Save it again from the encoder.") from None


def readable_json(plain: object) -> bytes:
    return json.dumps(plain, indent=2, ensure_ascii=False).encode() + b"\n"


def unexpected(error: Exception) -> str:
    """Says where a fault in the encoder happened, without the error's own message, which could quote a value."""
    place = extract_tb(error.__traceback__)[-1]
    where = f"{type(error).__name__} in {Path(place.filename).name}, line {place.lineno}"
    return f"The encoder failed unexpectedly ({where}). Tell the coordinator."


def project_facts(pack: Pack) -> dict[str, str]:
    """What a custodian agrees to by confirming the safety code. A card's name is signed, so it comes first."""
    schema = pack.schema
    names = {member.id: member.card.name if member.card else member.name for member in pack.members}
    return {
        "Project": pack.project_name,
        "You act for": names.pop(pack.recipient),
        "Other custodians": "; ".join(names.values()),
        **({"Fields to encode": "; ".join(field.label for field in schema.fields)} if schema.fields else {}),
        "Most people in a file": f"{schema.population:,}",
        **schema.facts,
        "Epoch": f"{pack.epoch} (rises with each new secret)",
    }


def receipt_facts(receipt: Receipt) -> dict[str, str]:
    return {
        "Upload number": str(receipt.header.number),
        "Records": f"{receipt.header.held_records:,}",
        **({"Of which fakes": f"{receipt.fakes:,}"} if receipt.fakes else {}),
        **({"Changes": str(receipt.changes)} if receipt.changes else {}),
        "Too thin to link": f"{len(receipt.unlinkable):,}",
        "Checksum": receipt.checksum,
    }
