"""The ways in which a schema can protect less than a custodian has consented to."""

from .keyfile import Agreed
from .schema import Schema


def weakenings(schema: Schema, agreed: Agreed | None) -> list[str]:
    """A sentence for each, measured against the last confirmed schema, or before that against the default."""
    if agreed is None:
        return schema.weakenings(None)
    before = agreed.schema
    found = schema.weakenings(before if before.encoding == schema.encoding else None)
    if added := [field.label.lower() for field in schema.fields if field not in before.fields]:
        found.append(f"It asks for more fields: {'; '.join(added)}.")
    return found
