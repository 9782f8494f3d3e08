import json
from pathlib import Path

from linkage.synthetic import write_set
from tests.encoding.encoder.ceremony import Relay


def test_a_custodian_audits_under_the_projects_schema_without_a_key(command):
    Path("pack").write_bytes(Relay().pack("clinic").to_bytes())
    own, other = write_set(Path("set"), rows=300)
    printed = command("audit --pack pack --out report --crowd 2", own, "--partner", other)
    report = json.loads(Path("report/privacy.json").read_text())
    assert (report["files"], report["register"]["size"]) == ([300, 300], 2 * report["people"])
    assert "Visible groups" in printed
    assert "Visible groups" in Path("report/privacy.html").read_text()
