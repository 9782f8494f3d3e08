"""Linkage schemas for the tests."""

import json


def feature(name, form, comparison, strategy, **more):
    return {"identifier": name, "format": form, "hashing": {"comparison": comparison, "strategy": strategy, **more}}


def document(features, version=3, **config):
    config = {"l": 1024, "kdf": {"type": "HKDF"}} | config
    return json.dumps({"version": version, "clkConfig": config, "features": features})


TEXT, PAIRS, DIGITS = {"type": "string"}, {"type": "ngram", "n": 2}, {"type": "ngram", "n": 1, "positional": True}
# For the files of `linkage.synthetic.write_set`.
PEOPLE = document(
    [{"identifier": "record_id", "ignored": True}]
    + [
        feature(name, TEXT, DIGITS if name == "date_of_birth" else PAIRS, {"bitsPerFeature": bits})
        for name, bits in {
            "given_name": 160,
            "surname": 120,
            "sex": 20,
            "date_of_birth": 160,
            "street": 60,
            "city": 30,
            "postcode": 40,
        }.items()
    ]
)
