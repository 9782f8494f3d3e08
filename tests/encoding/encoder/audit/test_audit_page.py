"""The quick measures, in the offline page."""

import pytest

from encoding.encoder.audit import audit
from encoding.encoder.extract import load_extract
from linkage.synthetic import write_set
from tests.encoding.encoder.ceremony import Relay
from tests.encoding.encoder.test_page import html, open_page  # noqa: F401

pytestmark = pytest.mark.usefixtures("database_beside_playwright")


def test_the_page_gives_the_same_quick_measures_without_a_key(open_page, html, tmp_path):  # noqa: F811
    pack, [data, _] = Relay().pack("clinic"), write_set(tmp_path / "set", rows=600)
    page = open_page(html)
    page.open_pack(pack.to_bytes())
    page.read_columns(data)
    page.press("These are right")
    page.go("Privacy")
    page.press("Measure")
    assert not page.error
    fields = audit([load_extract(data, pack.schema.fields).records], pack.schema, quick=True)["fields"]
    page.shows(f"{fields[0]['entropy']:.2f}")
    assert "no attack was run" in page.save("Save as a page").read_text()
