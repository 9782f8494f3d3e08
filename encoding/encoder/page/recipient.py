"""The key file and card of someone to whom files are sealed."""

from pathlib import Path

from ..files import read_small
from ..keyfile import KeyFile
from ..recipients import RecipientKeys, RecipientPack
from .session import Download, Json, Session


class Feature:
    keys: RecipientKeys

    def __init__(self, session: Session) -> None:
        pass

    def open_pack(self, path: str) -> Json:
        return {"name": _pack(path).holder.name}

    def make_key(self, path: str, passphrase: str) -> Json:
        keys = RecipientKeys.generate(_pack(path))
        Download().write(KeyFile.lock(keys, passphrase).to_bytes())
        return self._use(keys)

    def unlock(self, path: str, passphrase: str) -> Json:
        return self._use(KeyFile.from_bytes(read_small(Path(path))).unlock_as(RecipientKeys, passphrase))

    def write_card(self) -> None:
        Download().write(self.keys.card.to_bytes())

    def _use(self, keys: RecipientKeys) -> Json:
        self.keys = keys
        return {"name": keys.holder.name, "facts": keys.facts(), "code": keys.card.safety_code}


def _pack(path: str) -> RecipientPack:
    return RecipientPack.from_bytes(read_small(Path(path)))
