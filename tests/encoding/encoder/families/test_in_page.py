"""The offline page must agree with the command, or their custodians' files would not link."""

from pathlib import Path

from encoding.encoder.keyfile import KeyFile
from encoding.encoder.rehearsal import agree
from encoding.encoder.schema import design
from linkage.synthetic import USUAL_FIELDS, write_set
from tests.encoding.encoder.ceremony import PASSPHRASE
from tests.encoding.encoder.page_driver import EncoderPage
from tests.encoding.encoder.test_page import html  # noqa: F401


def test_the_page_gives_the_commands_keys_distances_and_fakes(browser, html, command, tmp_path):  # noqa: F811
    data = write_set(tmp_path / "set", rows=[25, 1])[0]
    (folder := tmp_path / "page").mkdir()
    page = EncoderPage(browser.new_context(), html, folder)
    for name, options in {"match_keys": {}, "embedding": {}, "blocked": {"sizes": "noise", "epsilon": 5}}.items():
        custodian = agree([name, "other"], design(name, USUAL_FIELDS, 1000, options=options))[0]
        Path(f"{name}.key").write_bytes(KeyFile.lock(custodian.keys, PASSPHRASE, 10).to_bytes())
        Path(f"{name}.pack").write_bytes(custodian.received.to_bytes())
        said = command(f"encode --pack {name}.pack --key {name}.key --out {name}.upload", data)
        assert ("Of which fakes" in said) == (name == "blocked")

        page.open_pack(custodian.received.to_bytes())
        page.unlock(f"{name}.key")
        page.read_columns(data)
        page.press("These are right")
        page.press("Continue")
        assert page.save("Encode and save").read_bytes() == Path(f"{name}.upload").read_bytes()
