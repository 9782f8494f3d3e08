"""Two custodians' files through the real command, site and workers, with a monthly update; then a search
of all that the server kept."""

import base64
import os
import re
from contextlib import ExitStack, suppress
from datetime import date
from pathlib import Path

import pytest

from encoding.encoder.cli.site import Site as Api
from encoding.encoder.custodian import Custodian
from encoding.encoder.extract import load_extract
from encoding.encoder.keyfile import KeyFile
from linkage.synthetic import USUAL_FIELDS, write_set
from tests.live import (
    PASSPHRASE,
    PageClient,
    decrypted_files,
    encoder,
    running_postgresql,
    running_redis,
    running_site,
    running_worker,
    safety_code,
    wait_for,
)
from tests.monthly import next_month, read_csv
from tests.object_store import running_object_store
from tests.world import PASSWORD


def join(link, email):
    person = PageClient()
    person.submit(link, name="Someone", email=email, password=PASSWORD, password_again=PASSWORD)
    return person


@pytest.fixture(params=["embedded", "postgresql-redis-and-s3"])
def site(request, tmp_path):
    """Everything that the server side writes to a disk, logs included, lands in `server`."""
    (server := tmp_path / "server").mkdir()
    with ExitStack() as stack:
        if request.param == "embedded":
            yield stack.enter_context(running_site(server))
            return
        variables, bucket = stack.enter_context(running_object_store())
        variables["DATABASE_URL"] = stack.enter_context(running_postgresql(server / "postgresql.log"))
        variables["REDIS_URL"] = stack.enter_context(running_redis(server))
        variables["ENCRYPTION_KEY"] = "shared by the site and its workers"
        site = stack.enter_context(running_site(server, "--workers=0", **variables))
        for name in ("one", "two"):
            stack.enter_context(running_worker(server / name, **variables))
        yield site
        assert list(bucket.objects.all())
        assert not [*server.rglob("*.sqlite3"), *server.rglob("files"), *server.rglob("scratch/*")]


def identifiers(path):
    """Each value as written and as cleaned, except those so short that random bytes and timestamps hold them."""
    written = {cell for row in read_csv(path) for cell in row.values()}
    cleaned = {value for column in load_extract(path).records.parts.values() for value in column.values}
    return {value.encode() for value in written | cleaned if len(value) >= (6 if value.isalpha() else 7)}


def secrets(folder, api):
    keys = KeyFile.from_bytes((folder / "own.key").read_bytes()).unlock(PASSPHRASE)
    custodian = Custodian(keys, api.pack())
    raw = [custodian._secret, keys.seed, keys.pseudonym_key]
    spelt = [spelling for key in raw for spelling in (key, key.hex().encode(), base64.b64encode(key))]
    return {*spelt, custodian.safety_code.encode(), PASSPHRASE.encode()}


def search(server, needles):
    """Which files hold which of the needles, in any letter case."""
    texts = []
    for folder, _, names in os.walk(server):
        for name in names:
            with suppress(FileNotFoundError):  # SQLite's journals come and go
                texts.append((name, Path(folder, name).read_bytes().lower()))
    return {(name, needle) for name, text in texts for needle in needles if needle.lower() in text}


def links(person_of):
    """The pairs of record ids, one from each file, that have the same person."""
    first = {person: record for record, person in person_of[0].items()}
    return {(first[person], record) for record, person in person_of[1].items() if person in first}


def test_custodians_get_person_ids_and_the_server_learns_no_identifier_or_secret(site, tmp_path):
    files, server = write_set(tmp_path / "people", rows=400, noise=0.5), tmp_path / "server"
    coordinator = join(site.first_link, "corin@example.org")
    coordinator.submit(f"{site.url}/projects/new/?template=health", name="Falls", held=USUAL_FIELDS, population=1000)
    project, tokens, people = coordinator.url, {}, []
    for file in files:
        page = coordinator.submit(f"{project}people/custodians/add/", name=file.stem, email=f"{file.stem}@example.org")
        people.append(join(re.search(r"http://\S+/join/\w+/", page)[0], ""))
        page = people[-1].submit(f"{project}tokens/", name="job", days=1, scopes=["upload", "results"])
        tokens[file] = re.search("[0-9a-f]{48}", page)[0]
        (tmp_path / file.stem).mkdir()
    custodians = re.findall('name="results_for" value="(.*?)"', coordinator.read(f"{project}set-up/edit/"))
    terms = {"purpose": "Falls", "legal_basis": "Law", "ethics_reference": "41", "end_date": date.max}
    coordinator.submit(f"{project}set-up/edit/", **terms, results_for=custodians)
    for person in people:
        version = re.search('name="hash" value="(.*?)"', person.read(f"{project}set-up/"))[1]
        person.submit(f"{project}set-up/", agreed="on", hash=version)

    # A few names are also ordinary words, which the server had written before it saw anything of the files.
    needles = set().union(*map(identifiers, files))
    ordinary = {needle for _, needle in search(server, needles)}
    assert len(ordinary) < len(needles) / 100
    needles -= ordinary

    def command(file, *arguments):
        return encoder(tmp_path / file.stem, *arguments, token=tokens[file])

    online, key = ("--site", site.url), ("--key", "own.key")
    for file in files:
        command(file, "profile", file, *online, "--send")
    code = safety_code([command(file, "agree", *online, *key) for file in files][-1])
    for file in files:
        command(file, "confirm", *online, *key, "--code", code)
    for file in files:
        command(file, "update", file, *online, *key)

    def run():
        coordinator.submit(project, "runs/start/")
        url = coordinator.url
        wait_for(lambda: "updates by itself" not in coordinator.read(url))
        page = coordinator.read(url)
        assert "Open the quality report" in page, site.log.read_text()
        return page

    def person_ids(file, data):
        command(file, "download", *online, "--out", "results")
        command(file, "results", "results", data, *key, "--out", "ids.csv")
        return {row["record_id"]: row["person_id"] for row in read_csv(tmp_path / file.stem / "ids.csv")}

    run()
    found = []
    for file in files:
        found.append(person_ids(file, file))
        assert list(found[-1]) == [row["record_id"] for row in read_csv(file)]
        assert len(set(found[-1].values()) - {""}) == 400
        assert {record.encode() for record in found[-1]} <= needles
        needles |= secrets(tmp_path / file.stem, Api(site.url, tokens[file])) | {tokens[file].encode()}
    truth = read_csv(tmp_path / "people/truth.csv")
    true = links([{row["record_id"]: row["entity_id"] for row in truth if row["party"] == f.stem} for f in files])
    assert len(links(found) ^ true) <= len(true) / 20

    month = next_month(*files, tmp_path / "people/truth.csv", tmp_path / "later.csv")
    assert "3 new, 2 corrected, 1 withdrawn" in command(files[0], "update", month.file, *online, *key)
    assert "with only what had changed" in run()
    expected = found[0] | {name: found[1][partner] for name, partner in (month.new | month.corrected).items()}
    assert person_ids(files[0], month.file) == {name: expected[name] for name in expected.keys() - month.withdrawn}
    command(files[0], "changes", "results", month.file, *key, "--out", "changes.csv")
    changes = {tuple(row.values()) for row in read_csv(tmp_path / files[0].stem / "changes.csv")}
    assert changes == {(name, "2", found[0][name], expected[name]) for name in month.corrected}

    stored = decrypted_files(server, server / "decrypted", **site.variables)
    assert len(stored) == 7  # the last run's outcome, and each custodian's upload, index and results
    assert search(server, {*needles, PASSWORD.encode()}) == set()
    assert not any("Traceback" in log.read_text() for log in server.rglob("*.log"))

    # The search does find what is there: in the database, in a stored file and in the log.
    planted = [record.encode() for record in list(found[0])[:3]]
    people[0].submit(f"{project}tokens/", name=planted[0].upper(), days=1, scopes="read")
    for path, needle in ((stored[0], planted[1]), (site.log, planted[2])):
        path.write_bytes(path.read_bytes() + needle)
    database = "postgresql.log" if (server / "postgresql.log").exists() else "site.sqlite3"
    assert search(server, needles) == set(zip([database, stored[0].name, site.log.name], planted, strict=True))
