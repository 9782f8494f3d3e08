"""Which step a custodian is at, and the command that does it."""

from django.conf import settings

from .encoder.pack import Pack

_KEY = "--key veilmatch.key"


def step(pack: Pack) -> str:
    if pack.own.owes_profile:
        return "profile"
    if not pack.own.card:
        return "card"
    if pack.awaited:
        return "await-cards"
    if not pack.deal:
        return "secret"
    if not pack.own.confirmation:
        return "code"
    return "upload" if pack.confirmed else "await-confirmations"


def pack_name(pack: Pack) -> str:
    """New for each step. Browsers rename a repeated download, and the command shown would then open the old one."""
    number = f"-{pack.own.last_upload + 1}" if pack.confirmed else ""
    return f"pack-{pack.epoch}-{step(pack)}{number}.json"


def manifest_name(number: int) -> str:
    return f"upload-{number}.manifest"


def pack_commands(pack: Pack) -> dict[str, str]:
    files, manifest = f"--pack {pack_name(pack)} {_KEY}", manifest_name(pack.own.last_upload)
    return {
        "profile": f"veilmatch-encoder profile YOUR-DATA.csv --pack {pack_name(pack)} --out profile.json",
        "agree": f"veilmatch-encoder agree {files}",
        "confirm": f"veilmatch-encoder confirm {files}",
        "encode": f"veilmatch-encoder encode YOUR-DATA.csv {files} --out encoded.upload",
        "update": f"veilmatch-encoder encode YOUR-DATA.csv {files} --manifest {manifest} --out update.upload",
        "job": f"veilmatch-encoder update YOUR-DATA.csv --site {settings.SITE_URL} {_KEY}",
    }


def results_commands(name: str) -> dict[str, str]:
    return {
        "results": f"veilmatch-encoder results {name} YOUR-DATA.csv {_KEY} --out person-ids.csv",
        "changes": f"veilmatch-encoder changes {name} YOUR-DATA.csv {_KEY} --out changes.csv",
    }
