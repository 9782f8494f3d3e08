"""A custodian's steps, from the first pack to the upload file. The command and the page both go through here.

custodian = Custodian(Keys.generate(pack), pack)
custodian.reply()                    # to the site, whenever `custodian.has_news`
custodian.confirm(words)             # once there is a `safety_code`; then keep `custodian.keys`, and reply again
custodian.encode(records, file)      # later with `manifest=`, to send only what has changed
"""

from dataclasses import replace
from typing import Any, cast

from mnemonic import Mnemonic

from . import crypto
from .container import Sink
from .documents import statement
from .draft import Draft, Receipt
from .errors import EncoderError
from .increments import ConsentError
from .keyfile import Agreed, Keys, subkey
from .manifest import Manifest
from .pack import Card, Confirmation, Deal, Pack, Reply
from .progress import Progress, silent
from .recipients import is_code
from .records import Records
from .repeats import find_persons
from .weakening import weakenings

__all__ = ["Custodian", "Receipt"]

_DO_NOT_USE = "Do not use it. Tell the coordinator and the other custodians."


class Custodian:
    """One custodian's keys, with a pack that has passed every check against them."""

    def __init__(self, keys: Keys, pack: Pack) -> None:
        self.keys = keys
        self.received = pack
        self._check_received()
        # `pack` is how the site's pack will look once it has this custodian's card and deal.
        self.pack = pack.accept(Reply(pack.epoch, self._card()))
        if self.pack.can_be_dealt and not pack.deal:
            self.pack = replace(self.pack, deal=self._deal())
        self._secret = self._open(self.pack.deal) if self.pack.deal else None
        self._check_not_stale()

    @property
    def safety_code(self) -> str | None:
        """128 bits as twelve words, the same for all who hold these terms and secret. None until all cards are in."""
        if self._secret is None:
            return None
        return Mnemonic("english").to_mnemonic(subkey(self._secret, "safety code", self.pack.terms)[:16])

    @property
    def confirmed(self) -> bool:
        """By the key file's own record; the site's word for it does not count."""
        agreed, deal = self.keys.agreed, self.pack.deal
        return bool(agreed and deal and (agreed.terms, agreed.key_check) == (self.pack.terms, deal.key_check))

    @property
    def has_news(self) -> bool:
        """Whether the site lacked anything in `reply()` when it made the pack."""
        return self.received.accept(self.reply()) != self.received

    def reply(self) -> Reply:
        confirmation = None
        if self.pack.deal and self.confirmed:
            unsigned = Confirmation(self.keys.custodian, self.pack.deal.key_check)
            confirmation = replace(unsigned, signature=self.keys.sign(unsigned.statement(self.pack.terms)))
        return Reply(self.pack.epoch, cast(Card, self.pack.own.card), self.pack.deal, confirmation)

    def confirm(self, words: str, *, accept_weaker: bool = False) -> None:
        """Records in `keys` that every other custodian read out `words`."""
        if not (self.safety_code and self.pack.deal):
            raise EncoderError(f"There is no safety code yet: the site is waiting for {', '.join(self.pack.awaited)}.")
        if not accept_weaker:
            self._refuse_weaker()
        if not is_code(words, self.safety_code):
            raise EncoderError(
                "These words are not your safety code. Check them for a slip. If the other custodian's code really "
                "differs, someone may have swapped keys: stop, and tell the coordinator."
            )
        agreed = Agreed(self.pack.epoch, self.pack.terms, self.pack.deal.key_check, self.pack.schema)
        self.keys = replace(self.keys, agreed=agreed)

    def check_can_encode(self) -> None:
        if not self.confirmed:
            self._refuse_weaker()
            raise EncoderError("Compare the safety code with the other custodians, and confirm it, before you encode.")

    def encode(self, records: Records, sink: Sink, *, accept_losses: bool = False, **options: Any) -> Receipt:
        """Prepares an upload and writes it. One with a warning raises ConsentError, unless `accept_losses`."""
        draft = self.prepare(records, **options)
        if draft.warning and not accept_losses:
            raise ConsentError(draft.warning)
        return draft.write(sink)

    def prepare(
        self,
        records: Records,
        *,
        manifest: Manifest | None = None,
        number: int | None = None,
        fingerprint: bytes = b"",
        progress: Progress = silent,
    ) -> Draft:
        """The next upload: with the site's manifest, an increment. Raises UnchangedError if that would be empty."""
        self.check_can_encode()
        if not len(records):
            raise EncoderError("The data file has no records.")
        pack = self.pack
        own_key = self.keys.derive("encoding", pack.terms, cast(Deal, pack.deal).key_check)
        if manifest:
            self._check_manifest(manifest, own_key)
        if len(pack.members) == 1 and not records.persons:  # such a project exists to find the repeats
            if not pack.schema.takes_fields:
                raise EncoderError("A project with one custodian needs an encoding that cleans its fields.")
            records = replace(records, persons=find_persons(records, progress))
        return Draft(
            self.keys,
            pack,
            records,
            shared_key=subkey(cast(bytes, self._secret), "encoding", pack.terms),
            own_key=own_key,
            manifest=manifest,
            number=number,
            fingerprint=fingerprint,
            progress=progress,
        )

    def _check_manifest(self, manifest: Manifest, own_key: bytes) -> None:
        """One that is newer than the pack will do: the site refuses an increment that does not follow its latest."""
        header, pack = manifest.header, self.pack
        if (header.project, header.custodian) != (pack.project, pack.recipient):
            raise EncoderError("This manifest is for another project or custodian than this key file.")
        if header.epoch != pack.epoch:
            raise EncoderError(
                f"This manifest is of epoch {header.epoch}, and the pack of epoch {pack.epoch}. Download both again."
                " The first upload of an epoch is the whole file, and needs no manifest."
            )
        if header.manifest_check != manifest.contents.check(own_key, header.number, header.decoys_behind):
            raise EncoderError(f"This manifest does not list what you uploaded. {_DO_NOT_USE}")
        if header.number < pack.own.last_upload:
            raise EncoderError(
                f"This manifest is of your upload number {header.number}, and the site has number"
                f" {pack.own.last_upload}. Download the manifest again."
            )

    def _check_received(self) -> None:
        keys, pack, agreed = self.keys, self.received, self.keys.agreed
        if keys.project != pack.project:
            raise EncoderError("This key file is for another project than this pack.")
        if keys.custodian != pack.recipient:
            raise EncoderError(f"This pack is for {pack.own.name}, and the key file is another custodian's.")
        if pack.own.card and pack.own.card != self._card():
            raise EncoderError(
                f"The keys that this pack gives for {pack.own.name} are not this key file's. If you have another key "
                "file for the project, use that. If not, someone swapped your keys: tell the other custodians."
            )
        if agreed and pack.epoch < agreed.epoch:
            raise EncoderError(
                f"This pack is of epoch {pack.epoch}, and you have confirmed epoch {agreed.epoch}. {pack.REMEDY}"
            )
        if agreed and pack.epoch == agreed.epoch and pack.terms != agreed.terms and pack.deal:
            if weaker := weakenings(pack.schema, agreed):
                raise EncoderError(f"This pack's schema is weaker than you agreed to. {' '.join(weaker)} {_DO_NOT_USE}")
            raise EncoderError(f"This pack's schema, custodians or keys are not those you confirmed. {_DO_NOT_USE}")
        if fault := pack.fault():
            raise EncoderError(f"This pack was altered: {fault}. {_DO_NOT_USE}")

    def _check_not_stale(self) -> None:
        agreed = self.keys.agreed
        if agreed and agreed.epoch == self.pack.epoch and not self.received.deal and not self.confirmed:
            raise EncoderError(f"This pack is older than the safety code that you confirmed. {self.pack.REMEDY}")

    def _refuse_weaker(self) -> None:
        if weaker := weakenings(self.pack.schema, self.keys.agreed):
            raise EncoderError(
                f"This pack's schema is weaker than you agreed to. {' '.join(weaker)} It needs your consent."
            )

    def _card(self) -> Card:
        own = self.received.own
        unsigned = Card(
            self.keys.project,
            self.keys.custodian,
            own.card.name if own.card else own.name,
            self.keys.signing_key,
            self.keys.sealing_key,
        )
        return replace(unsigned, signature=self.keys.sign(unsigned.statement))

    def _deal(self) -> Deal:
        """Whoever first holds every card deals, which saves a round of files.

        The secret comes from the dealer's random seed, so opening the same pack twice shows the same safety code.
        """
        terms = self.pack.terms
        secret = self.keys.derive("secret", terms)
        copies = []
        for card in self.pack.roster:
            sealed = crypto.seal(card.sealing_key, secret, _sealing_info(terms, self.keys.custodian, card.custodian))
            if sealed is None:
                raise EncoderError(f"The card of {card.name} holds an unusable key. Tell the coordinator.")
            copies.append(sealed)
        unsigned = Deal(self.keys.custodian, _key_check(secret, terms), tuple(copies))
        return replace(unsigned, signature=self.keys.sign(unsigned.statement(terms)))

    def _open(self, deal: Deal) -> bytes:
        terms, own = self.pack.terms, self.keys.custodian
        sealed = deal.sealed[[card.custodian for card in self.pack.roster].index(own)]
        secret = crypto.unseal(self.keys.derive("sealing"), sealed, _sealing_info(terms, deal.dealer, own))
        if secret is None or _key_check(secret, terms) != deal.key_check:
            raise EncoderError(f"The secret sealed to you in this pack is not the project's. {_DO_NOT_USE}")
        return secret


def _sealing_info(terms: bytes, dealer: str, recipient: str) -> bytes:
    return statement("sealed secret", terms, dealer, recipient)


def _key_check(secret: bytes, terms: bytes) -> bytes:
    return subkey(secret, "key check", terms)[:16]
