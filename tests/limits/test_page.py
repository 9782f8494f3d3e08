"""docs/limits.md states the code's own numbers."""

import csv
import re

from encoding.encoder import documents, extract, files, json_text, keyfile, options, schema
from encoding.encoder.classic.clkhash import spec
from encoding.encoder.disclosure import request
from encoding.encoder.fields import Field
from encoding.encoder.intersection import messages
from encoding.encoder.reading import clks, source, table
from encoding.encoder.release import content
from encoding.models import Transfer
from linkage.engine import blocking, pairs
from linkage.review import filling
from pprl_site import middleware, settings
from projects.actions import roster
from projects.api.calls import Pages
from tests.live import ROOT

IN_THE_CODE = {
    "Records": [source.MAX_RECORDS],
    "Columns": [source.MAX_COLUMNS],
    "A value in a mapped column": [extract.MAX_VALUE_LENGTH],
    "Any other value in a text file": [csv.field_size_limit()],
    "A whole row": [source.MAX_ROW_LENGTH],
    "Rows above the header": [table._HEADER_WITHIN - 1],
    "A workbook": [source.MAX_UNPACKED_BYTES],
    "A file of CLKs": [clks.MOST_BYTES, clks.MOST_VALUES],
    "A pack": [files.MAX_DOCUMENT_BYTES],
    "A text in a document": [documents.MAX_TEXT_LENGTH],
    "A linkage schema or a table of places": [options.MOST_CHARACTERS],
    "Bits that a linkage schema sets for one token": [spec.MOST_MARKS_A_TOKEN],
    "Nesting of JSON": [json_text.MAX_NESTING],
    "Rounds of a key file's passphrase hash": [keyfile.MAX_ITERATIONS],
    "An upload": [settings.MAX_UPLOAD_BYTES],
    "A part of an upload": [Transfer.part_bytes],
    "A message of a set intersection": [messages.MAX_MESSAGE_BYTES],
    "Any other request": [middleware.MAX_REQUEST_BYTES],
    "Requests from one address": [settings.REQUESTS_A_MINUTE],
    "Items in a page of a list": [Pages.max_page_size],
    "Custodians in a project": [roster.MAX_CUSTODIANS],
    "A schema's population": [schema.SMALLEST_POPULATION, schema.LARGEST_POPULATION],
    "Fields in a schema": [len(schema.in_order(Field))],
    "People in all files of a run": [blocking.MOST_ROWS],
    "Candidate pairs in a run": [pairs.MOST_CANDIDATES],
    "Pairs in the review queue": [filling.MOST_QUEUED],
    "Pairs in a batch for disclosure": [request.MAX_PAIRS],
    "Columns that a custodian releases": [content.MAX_COLUMNS],
    "Keys in a set intersection's file": [messages.MAX_KEYS],
}


def test_the_page_has_the_codes_numbers():
    rows = re.findall(r"^\| ([^|,]+)[^|]* \| (\d[^|]*) \|", (ROOT / "docs/limits.md").read_text(), re.MULTILINE)
    stated = {what: [*map(int, re.findall(r"\d+", limit.replace(",", "")))] for what, limit in rows}
    assert stated == IN_THE_CODE
