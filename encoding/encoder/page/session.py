"""What the page's interface can ask of the core. Arguments and results are JSON, and chosen files arrive as paths."""

import json
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from time import monotonic
from typing import Any, TypeVar

from browser import ask
from pyodide.ffi import JsException, run_sync, to_js

from .. import dialogue, vectors
from ..custodian import Custodian
from ..draft import Draft
from ..errors import EncoderError
from ..extract import Extract
from ..files import read_small
from ..keyfile import KeyFile, Keys
from ..manifest import Manifest, read_manifest
from ..mapping import Mapping
from ..pack import Pack
from ..preview import targets
from ..profile import profile
from ..questions import Question
from ..shared_profile import SharedProfile, share
from ..translation import RenumberedError, fingerprint, translate, translate_changes
from ..weakening import weakenings

Json = dict[str, Any]
T = TypeVar("T")
_REPORT_SECONDS = 0.1


class Download:
    """Hands bytes to the interface, and waits until it has put them away."""

    def write(self, data: bytes | memoryview) -> None:
        try:
            run_sync(ask("write", to_js(data)))
        except JsException as error:
            raise EncoderError(error.message) from None


class Session:
    """Keys and records stay in here. The interface gets only what it shows."""

    pack: Pack
    passphrase: str
    extract: Extract
    data: Path
    _mapping: Mapping
    _every_field: bool
    _shared: SharedProfile | None

    def __init__(self) -> None:
        self._custodian: Custodian | None = None
        self._update: Draft | None = None
        self._reported = 0.0
        self._last_number = 0
        self._features: dict[str, object] = {}

    def call(self, method: str, options: str) -> str:
        try:
            return json.dumps({"result": self._method(method)(**json.loads(options))})
        except EncoderError as error:
            return json.dumps({"error": str(error), "renumbered": isinstance(error, RenumberedError)})
        except MemoryError:
            problem = "This file is too large for the page. Use the veilmatch-encoder command."
        except OSError:
            problem = "The file could not be read. If it has been changed or moved, choose it again."
        except Exception as error:
            problem = dialogue.unexpected(error)
        return json.dumps({"error": problem})

    def _method(self, name: str) -> Any:
        """One of the session's own, or "module.method" of the `Feature` in a module beside this one."""
        module, _, method = name.rpartition(".")
        return getattr(self.feature(module) if module else self, method)

    def feature(self, module: str) -> Any:
        if module not in self._features:
            self._features[module] = import_module(f".{module}", __package__).Feature(self)
        return self._features[module]

    @property
    def custodian(self) -> Custodian:
        if self._custodian is None:
            raise EncoderError("Unlock your key file first.")
        return self._custodian

    def self_check(self) -> None:
        vectors.self_check()

    def open_pack(self, path: str) -> Json:
        pack = Pack.from_bytes(read_small(Path(path)))
        keys = self._custodian.keys if self._custodian else None
        if keys and (keys.project, keys.custodian) == (pack.project, pack.recipient):
            self._custodian = Custodian(keys, pack)
        else:
            self._custodian, self._last_number = None, 0
        self.pack, self._update = pack, None
        return self._state()

    def make_key(self, passphrase: str) -> Json:
        keys = Keys.generate(self.pack)
        Download().write(KeyFile.lock(keys, passphrase).to_bytes())
        self._custodian, self.passphrase = Custodian(keys, self.pack), passphrase
        return self._state()

    def unlock(self, path: str, passphrase: str) -> Json:
        keys = KeyFile.from_bytes(read_small(Path(path))).unlock(passphrase)
        self._custodian, self.passphrase = Custodian(keys, self.pack), passphrase
        return self._state()

    def confirm(self, words: str, accept_weaker: bool) -> Json:
        self.custodian.confirm(words, accept_weaker=accept_weaker)
        self.write_key()
        return self._state()

    def write_key(self) -> None:
        Download().write(KeyFile.lock(self.custodian.keys, self.passphrase).to_bytes())

    def write_reply(self) -> None:
        Download().write(self.custodian.reply().to_bytes())

    def read_mapping(self, path: str | None) -> Json:
        return dialogue.read_mapping(Path(path) if path else None).to_dict()

    def preview(self, data: str, mapping: Json, every_field: bool) -> Json:
        schema = None if every_field else self.pack.schema
        shown = dialogue.answered_preview(Path(data), schema, Mapping.from_dict(mapping), answer)
        return {
            "mapping": shown.mapping.to_dict(),
            "written": list(shown.written.items()),  # as pairs, since JavaScript reorders keys that are numbers
            "cleaned": dialogue.cleaned_columns(shown),
            "notes": shown.notes,
            "targets": list(targets(schema.fields if schema else None).items()),
        }

    def load(self, data: str, mapping: Json, every_field: bool) -> Json:
        self.data = Path(data)
        self._read(Mapping.from_dict(mapping), every_field)
        self.progress("Checking the records", 0, 0, at_once=True)
        report = profile(self.extract, self.pack.schema)
        self._shared = shared = share(self.extract, report) if every_field else None
        return {
            "mapping": self.extract.mapping.to_dict(),
            "report": report.to_dict(),
            "shared": shared and {"counts": shared.facts(), "bands": shared.band_facts()},
        }

    def write_profile(self) -> None:
        assert self._shared
        Download().write(self._shared.to_bytes())

    def encode(self) -> Json:
        return self._write(self._prepare(None))

    def prepare_update(self, manifest: str) -> Json:
        self._update = None
        self._update = update = self._prepare(read_manifest(Path(manifest)))
        return {"changes": str(update.changes), "number": update.header.number, "warning": update.warning}

    def write_update(self, accept: bool) -> Json:
        if not self._update:
            raise EncoderError("The pack or the data file has changed. Work out the changes again.")
        if self._update.warning and not accept:
            raise EncoderError("Read the warning, and tick the box if these changes are right.")
        return self._write(self._update)

    def translate(self, mapping: Json, results: str, data: str, join: bool, ids_are_stable: bool) -> Json:
        translation = self._from_results(partial(translate, join=join), mapping, results, data, ids_are_stable)
        return {"summary": translation.summary(), "changes": translation.header.changes}

    def translate_changes(self, mapping: Json, results: str, data: str, ids_are_stable: bool) -> int:
        return self._from_results(translate_changes, mapping, results, data, ids_are_stable)

    def _prepare(self, manifest: Manifest | None) -> Draft:
        if self._every_field:  # fields outside the schema could sway the cleaning of those in it
            self._read(self._mapping, every_field=False)
        records = self.extract.records
        return self.custodian.prepare(
            records,
            manifest=manifest,
            number=None if manifest else self._next_number(),
            fingerprint=fingerprint(self.data, records.ids),
            progress=self.progress,
        )

    def _write(self, draft: Draft) -> Json:
        receipt = draft.write(Download())
        self._last_number = receipt.header.number
        return {"receipt": dialogue.receipt_facts(receipt), "state": self._state()}

    def _from_results(self, write: Callable[..., T], mapping: Json, results: str, data: str, stable: bool) -> T:
        return dialogue.with_answers(
            lambda answered: write(
                self.custodian.keys,
                Path(results),
                Path(data),
                Download(),
                mapping=answered,
                ids_are_stable=stable,
                progress=self.progress,
            ),
            Mapping.from_dict(mapping),
            answer,
        )

    def _read(self, mapping: Mapping, every_field: bool) -> None:
        schema = self.pack.schema
        self._update = None
        vars(self).pop("extract", None)  # frees the last file's records before the next is read
        self.extract = dialogue.with_answers(
            lambda answered: schema.load(self.data, answered, self.progress, every_field=every_field),
            mapping,
            answer,
        )
        self._mapping, self._every_field = self.extract.mapping, every_field

    def _next_number(self) -> int:
        return max(self.pack.own.last_upload, self._last_number) + 1

    def _state(self) -> Json:
        state = {
            "facts": dialogue.project_facts(self.pack),
            "scope": self.pack.schema.hash + self.pack.project + self.pack.recipient,  # that records are cleaned for
            "newcomer": not self.pack.own.card,
            "takesFields": self.pack.schema.takes_fields,
            "exposure": self.pack.schema.exposure,
            "hasUploaded": bool(self.pack.own.last_upload),
            "owesProfile": self.pack.own.owes_profile,
            "number": self._next_number(),
        }
        if not (custodian := self._custodian):
            return state
        return state | {
            "unlocked": True,
            "code": custodian.safety_code,
            "awaited": custodian.pack.awaited,
            "confirmed": custodian.confirmed,
            "olderKeyFile": bool(self.pack.own.confirmation) and not custodian.confirmed,
            "hasNews": custodian.has_news,
            "weakenings": weakenings(self.pack.schema, custodian.keys.agreed),
        }

    def progress(self, stage: str, done: int, total: int, *, at_once: bool = False) -> None:
        if at_once or monotonic() - self._reported > _REPORT_SECONDS:
            self._reported = monotonic()
            if run_sync(ask("progress", stage.capitalize(), done, total)):
                raise EncoderError("You cancelled. Nothing was saved.")


def answer(question: Question) -> str:
    choice: str = run_sync(ask("question", question.text, json.dumps(list(question.choices.items()))))
    if not choice:
        raise EncoderError(f"The file cannot be read without an answer. {question.text}")
    return choice
