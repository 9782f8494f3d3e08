"""Key agreement in a project of one custodian."""

from pathlib import Path

from encoding.encoder.keyfile import KeyFile
from tests.encoding.encoder.ceremony import PASSPHRASE, Relay


def test_only_a_custodian_that_is_alone_confirms_without_the_words(command, monkeypatch):
    monkeypatch.setattr("encoding.encoder.keyfile.ITERATIONS", 1)
    for custodians, status in ((("clinic", "registry"), 1), (("clinic",), 0)):
        relay = Relay(custodians)
        for name in custodians:
            relay.send(name)
        Path("pack.json").write_bytes(relay.pack("clinic").to_bytes())
        Path("key").write_bytes(KeyFile.lock(relay.keys["clinic"], PASSPHRASE).to_bytes())
        assert ("only custodian" in command("agree --pack pack.json --key key")) == (not status)
        command("confirm --pack pack.json --key key", status=status)
    relay.take("clinic", Path("reply.json").read_bytes())
    assert relay.state.confirmed
