"""Audits every data set in a folder: python -m benchmarks.reidentification DATA [--encoding E] [--option NAME=VALUE]"""

import argparse
from pathlib import Path

import numpy as np

from encoding.encoder.audit import audit
from encoding.encoder.audit.people import identify, own_register
from encoding.encoder.mapping import Mapping
from encoding.encoder.progress import silent
from encoding.encoder.schema import DEFAULT_ENCODING, ENCODINGS
from linkage.rehearsal.unasked import design_for, read_unasked

from . import tables
from .sets import DataSet


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of data sets, or one data set")
    parser.add_argument("--encoding", choices=[*ENCODINGS], default=DEFAULT_ENCODING)
    parser.add_argument("--option", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--crowds", type=int, nargs="+", default=[1, 5], help="the register's sizes (1 5)")
    parser.add_argument("--truth", action="store_true", help="take who is who from the truth, if no file has repeats")
    options = parser.parse_args()
    tables.heading("Set", "People", "Register", "Named rightly", "Named wrongly", "By method")
    for truth in sorted(options.data.glob("**/truth.csv")):
        data = DataSet(truth.parent)
        extracts = [read_unasked(path, Mapping(), silent) for path in data.files]
        schema, files = design_for(extracts, options.encoding, options.option), [e.records.one_each for e in extracts]
        if options.truth and not data.parties_with_repeats():
            people = own_register(files, np.unique(data.true_persons(data.files), return_inverse=True)[1], schema.parts)
        else:
            people = identify(files, None, schema.parts, silent)
        for crowd in options.crowds:
            report = audit(files, schema, people=people, crowd=crowd)
            sizes = f"{report['people']:,}", f"{report['register']['size']:,}"
            shares = f"{report['reidentified']:.3%}", f"{report['named_wrongly']:.3%}"
            tables.row(
                truth.parent.name, *sizes, *shares, ", ".join(f"{a['reidentified']:.3%}" for a in report["attacks"])
            )


if __name__ == "__main__":
    main()
