"""An Anonlink project that tests can take to any stage through its calls, and CLKs of made-up bits for it."""

import json
from base64 import b64encode

import numpy as np
from django.test import Client

from linkage.anonlink import access
from linkage.anonlink.actions import projects

NAME = {"identifier": "name", "format": {"type": "string"}}
HASHING = {"comparison": {"type": "ngram", "n": 2}, "strategy": {"bitsPerFeature": 100}}
SCHEMA = {"version": 3, "clkConfig": {"l": 256, "kdf": {"type": "HKDF"}}, "features": [NAME | {"hashing": HASHING}]}


def tables(*sizes, seed=0):
    """Record i of every party is one person, with a few bits changed, as far as half the smallest size."""
    chance, shared = np.random.default_rng(seed), min(sizes) // 2
    people = chance.random((shared, 256)) < 0.4
    files = [chance.random((size, 256)) < 0.4 for size in sizes]
    for bits in files:
        bits[:shared] = people ^ (chance.random(people.shape) < 0.03)
    return [np.packbits(bits, axis=1) for bits in files]


def texts(table):
    return [b64encode(row).decode() for row in table]


def answer(response):
    return json.loads(response.getvalue())


class Linking:
    def __init__(self, user, result_type="groups", parties=2, blocked=False):
        made = projects.create_project(json.dumps(SCHEMA), result_type, parties, "Trial", "", blocked, by=user)
        self.project, self.result_token, self.update_tokens = made
        self.owner = access.as_owner(user, self.project.pk)

    def call(self, method, path="", body=b"", token=None, **headers):
        return Client().generic(
            method,
            f"/anonlink/api/v1/projects/{self.project.pk}/{path}".rstrip("/"),
            body if isinstance(body, bytes) else json.dumps(body),
            headers={"Authorization": self.result_token if token is None else token, **headers},
        )

    def upload(self, party, body):
        return self.call("POST", "clks", body, self.update_tokens[party])

    def fill(self, files):
        """Returns the receipt tokens."""
        return [self.upload(party, {"clks": texts(table)}).json()["receipt_token"] for party, table in enumerate(files)]

    def run(self, threshold=0.8):
        return "runs/" + self.call("POST", "runs", {"threshold": threshold}).json()["run_id"]
