"""Fit a regression to a linked table."""

import json
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

import pandas as pd
from django.core.management.base import BaseCommand, CommandError

from encoding.encoder.errors import EncoderError
from encoding.encoder.questions import Question
from linkage.regression import OLS, Ledger, Links, PrivateOLS, RegressionError, Results
from linkage.regression.private import METHODS
from linkage.regression.reading import PERSON, PROBABILITY, read_columns
from linkage.regression.table import INTERCEPT


def _bounds(text: str) -> tuple[str, tuple[float, float]]:
    name, _, span = text.rpartition("=")
    try:
        low, high = map(float, span.split(":"))
    except ValueError:
        raise ArgumentTypeError("give a column and its bounds, such as age=0:110") from None
    return name, (low, high)


class Command(BaseCommand):
    help = "Regress an outcome from one file on covariates from another, allowing for false links."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file", type=Path, metavar="FILE", help="the linked table: CSV, a workbook or Parquet")
        add("--y", required=True, metavar="COLUMN", help="the outcome")
        add("--x", required=True, nargs="+", action="extend", metavar="COLUMN", help="the covariates")
        links = parser.add_mutually_exclusive_group().add_argument
        links("--link-rate", type=float, metavar="RATE", help="the share of links that are right")
        links("--probability", default=PROBABILITY, metavar="COLUMN", help="each link's chance (%(default)s)")
        add("--block", metavar="COLUMN", help="false links stay among rows that agree in this column")
        add("--checked", type=int, metavar="N", help="the rate was counted in a random sample of N links")
        add("--encoding", metavar="NAME", help="the file's text encoding, if it is not Unicode")
        add("--json", action="store_true", help="print JSON")
        add = parser.add_argument_group("differential privacy").add_argument
        add("--epsilon", type=float, help="spend this much, and print only the private fit")
        add("--ledger", type=Path, metavar="FILE", help="the data set's ledger")
        add("--bounds", type=_bounds, nargs="+", action="extend", default=[], metavar="COLUMN=LOW:HIGH")
        add("--method", choices=METHODS, default="statistics")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            fits = _fit(**options)
        except Question as question:
            raise CommandError(f"{question.text} Name it in --encoding, or save one sheet as CSV in UTF-8.") from None
        except (RegressionError, EncoderError) as error:
            raise CommandError(error) from None
        if options["json"]:
            self.stdout.write(json.dumps(_plain(fits), indent=2))
        else:
            self.stdout.write("\n\n".join(fit.summary() for fit in fits.values()))


def _fit(file: Path, y: str, x: list[str], epsilon: float | None, **options: Any) -> dict[str, Results]:
    private, rate, block = epsilon is not None, options["link_rate"], options["block"]
    if not private == bool(options["ledger"]) == bool(options["bounds"]):
        raise RegressionError("A private fit needs all of --epsilon, --ledger and --bounds.")
    labels = [*([options["probability"]] if rate is None else []), *([block] if block else []), *[PERSON] * private]
    frame = read_columns(file, [y, *x], labels, encoding=options["encoding"], strict=not private)
    if block and block not in frame:
        raise RegressionError(f"The file has no column {block}.")
    if rate is None:
        if options["probability"] not in frame:
            raise RegressionError(f"The file has no column {options['probability']}. Give --link-rate instead.")
        rate = pd.to_numeric(frame[options["probability"]].astype(str).str.replace(",", "."), errors="coerce")
    links = Links(rate, frame[block] if block else None, checked=options["checked"])
    if epsilon is None:
        return {"naive": OLS(frame[y], frame[x]).fit(), "corrected": OLS(frame[y], frame[x], links).fit()}
    if PERSON in frame and not frame[PERSON].is_unique:
        raise RegressionError("A person has several rows, and the guarantee holds only for one row a person.")
    model = PrivateOLS(frame[y], frame[x], links, bounds=dict(options["bounds"]))
    return {"private": model.fit(Ledger(options["ledger"]), epsilon, options["method"])}


def _plain(fits: dict[str, Results]) -> dict[str, Any]:
    last = [*fits.values()][-1]
    return {
        "version": 1,
        **{name: fit.params.drop(INTERCEPT).to_dict() for name, fit in fits.items()},
        "intercepts": {name: fit.params[INTERCEPT] for name, fit in fits.items()},
        "standard_errors": {name: fit.bse.to_dict() for name, fit in fits.items()},
        "rows": last.nobs,
        "notes": last.notes,
    }
