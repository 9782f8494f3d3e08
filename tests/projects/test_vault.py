import errno
import os
import random
from datetime import timedelta

import numpy as np
import pytest
from allauth.mfa.totp.internal.auth import TOTP
from allauth.mfa.utils import decrypt
from django.core.management import CommandError, call_command
from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from projects import vault
from projects.models import Project, StoredFile
from projects.vault import segments, streams
from projects.vault.storage import SyncedFolder
from tests.object_store import BUCKET, running_object_store
from tests.world import make_user

SEGMENT = 40_000  # two blocks and a short one
DATA = random.Random(1).randbytes(100_000)


@pytest.fixture
def root(db, storage_folder, monkeypatch):
    monkeypatch.setattr(streams, "SEGMENT_BYTES", SEGMENT)
    return vault.folder(Project.objects.create(name="Falls study"))


@pytest.fixture
def file(root):
    (root / "a" / "file").write_bytes(DATA)
    return root / "a" / "file"


def objects(storage_folder):
    return [path for path in storage_folder.rglob("*") if path.is_file()]


def test_any_range_reads_back_as_written_however_it_was_written(root):
    places = st.integers(0, len(DATA) + 10) | st.sampled_from([0, 16_384, 32_768, SEGMENT, SEGMENT + 16_384])

    @hypothesis_settings(max_examples=25, suppress_health_check=list(HealthCheck))
    @given(st.lists(places, max_size=4).map(sorted), st.lists(st.tuples(places, places), min_size=1, max_size=6))
    def holds(cuts, reads):
        path, written = root / "file", DATA[: max(cuts, default=0)]
        with path.open("wb") as sink:
            for start, end in zip([0, *cuts], cuts, strict=False):
                sink.write(DATA[start:end])
        with path.open("rb") as source:
            for start, size in reads:
                source.seek(start)
                assert source.read(size) == written[start : start + size]
        assert (path.read_bytes(), path.stat().st_size) == (written, len(written))
        path.erase()

    holds()


def test_storage_holds_nothing_of_the_content(file, storage_folder):
    stored = b"".join(path.read_bytes() for path in objects(storage_folder))
    assert len(stored) > len(DATA)
    assert not any(DATA[start : start + 8] in stored for start in range(0, len(DATA), 1000))


def test_a_read_decrypts_only_the_blocks_that_it_touches(file, storage_folder):
    for path in objects(storage_folder):
        spoilt = bytearray(path.read_bytes())
        spoilt[5] ^= 1
        path.write_bytes(spoilt)
    with file.open() as source:
        source.seek(SEGMENT + 20_000)
        assert source.read(100) == DATA[SEGMENT + 20_000 :][:100]


def swap_segments(first, second):
    held = first.read_bytes()
    first.write_bytes(second.read_bytes())
    second.write_bytes(held)


def swap_blocks(first, second):
    data, size = first.read_bytes(), segments.BLOCK_BYTES + 16
    first.write_bytes(data[size : 2 * size] + data[:size] + data[2 * size :])


@pytest.mark.parametrize(
    "spoil",
    [
        swap_segments,
        swap_blocks,
        lambda first, second: first.write_bytes(first.read_bytes()[::-1]),
        lambda first, second: first.write_bytes(first.read_bytes()[: segments.BLOCK_BYTES + 16]),
        lambda first, second: first.unlink(),
    ],
)
def test_damage_in_storage_is_named_and_never_passed_on(file, storage_folder, spoil):
    spoil(*[path for path in objects(storage_folder) if path.stat().st_size > SEGMENT])
    with pytest.raises(OSError, match=r"damaged or altered|is missing"):
        file.read_bytes()


def test_arrays_can_be_saved_and_mapped_and_the_plain_copy_has_no_name(root, settings):
    numbers = np.arange(30_000, dtype=np.int64)
    with (root / "saved").open("wb") as sink:
        np.savez(sink, numbers=numbers)
    with (root / "saved").open() as source:
        assert (np.load(source)["numbers"] == numbers).all()
    (root / "raw").write_bytes(numbers.tobytes())
    with (root / "raw").open() as source:
        mapped = np.memmap(source, np.int64, "r")
        assert os.fstat(source.fileno()).st_nlink == 0
    assert (mapped == numbers).all()
    assert not list(settings.FILE_UPLOAD_TEMP_DIR.iterdir())


def test_a_file_is_written_once(file):
    with pytest.raises(FileExistsError):
        file.write_bytes(b"other")
    assert file.read_bytes() == DATA


def test_a_write_that_fails_leaves_nothing(root, storage_folder, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(OSError, match="No space left"), (root / "file").open("wb") as sink:
        sink.write(DATA)
        monkeypatch.setattr(os, "fsync", full)
        sink.write(DATA)
    assert not (root / "file").exists()
    vault.sweep()
    assert (objects(storage_folder), StoredFile.objects.count()) == ([], 0)


def test_the_draft_of_a_writer_that_died_is_swept_in_time(root, storage_folder):
    (root / "file").open("wb").write(DATA)
    vault.sweep()
    assert objects(storage_folder)
    assert not (root / "file").exists()
    StoredFile.objects.update(written_at=timezone.now() - timedelta(days=1))
    vault.sweep()
    assert not objects(storage_folder)


def test_a_writer_whose_folder_is_erased_writes_nothing_back(root, storage_folder):
    with pytest.raises(FileNotFoundError), (root / "run" / "file").open("wb") as sink:
        sink.write(DATA)
        (root / "run").erase()
        vault.sweep()
    assert (objects(storage_folder), root.exists()) == ([], False)


def test_erasing_destroys_the_key_at_once_and_only_below_that_name(root, file, storage_folder):
    other = vault.folder(Project.objects.create(name="Other")) / "a" / "file"
    for kept in (root / "ab", other):
        kept.write_bytes(b"kept")
    (root / "a").erase()
    assert StoredFile.objects.exclude(wrapped_key="").count() == 2
    assert [path.name for path in root.iterdir()] == ["ab"]
    vault.sweep()
    assert (len(objects(storage_folder)), other.read_bytes()) == (2, b"kept")


def test_moving_and_erasing_follow_the_transaction(root, file):
    with pytest.raises(ZeroDivisionError), transaction.atomic():
        file.parent.replace(root / "b")
        assert (root / "b" / "file").read_bytes() == DATA
        root.erase()
        raise ZeroDivisionError
    assert file.read_bytes() == DATA


def test_of_two_parts_that_race_for_one_place_one_counts(root, monkeypatch):
    path, save = root / "parts", SyncedFolder.save
    path.write_bytes(b"")

    def overtaken(*args):
        monkeypatch.setattr(SyncedFolder, "save", save)
        assert path.append(b"first", at=0)
        return save(*args)

    monkeypatch.setattr(SyncedFolder, "save", overtaken)
    assert not path.append(b"other", at=0)
    assert path.append(b", second", at=5)
    assert path.read_bytes() == b"first, second"


def test_rotating_the_key_keeps_files_and_second_factors(file, settings):
    factor = TOTP.activate(make_user("corin@example.org"), "A" * 32).instance
    old, settings.ENCRYPTION_KEY = settings.ENCRYPTION_KEY, "a new key"
    with pytest.raises(OSError, match="ENCRYPTION_KEY is not the key"):
        file.read_bytes()
    with pytest.raises(CommandError, match="nothing was changed"):
        call_command("rotate_key")
    settings.OLD_ENCRYPTION_KEY = old
    assert file.read_bytes() == DATA
    call_command("rotate_key")
    settings.OLD_ENCRYPTION_KEY = ""
    factor.refresh_from_db()
    assert (file.read_bytes(), decrypt(factor.data["secret"])) == (DATA, "A" * 32)


def test_an_object_store_serves_as_well_and_its_failures_are_named(root, storage_folder, settings, monkeypatch):
    with running_object_store() as (variables, bucket):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)

        def use(name):
            options = {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": {"bucket_name": name}}
            settings.STORAGES = settings.STORAGES | {"default": options}

        use("no-such-bucket")
        with pytest.raises(OSError, match="the object store answered NoSuchBucket"):
            (root / "file").write_bytes(DATA)
        use(BUCKET)
        for name in ("file", "kept"):
            (root / name).write_bytes(DATA)
        assert (root / "file").read_bytes() == DATA
        (root / "file").erase()
        vault.sweep()
        assert (len(list(bucket.objects.all())), objects(storage_folder)) == (3, [])
    use(BUCKET)
    with pytest.raises(OSError, match="the object store could not be reached"):
        (root / "kept").read_bytes()
