"""The forms that do what the client's commands do."""

import json
from typing import Any

from django import forms

from encoding.encoder.reading.clks import MOST_BYTES

from .actions.projects import MOST_PARTIES
from .models import ResultType


def _file_field(label: str, marker: str, warning: str, **options: Any) -> forms.FileField:
    """The page looks at the file's start, so that a data file chosen by mistake never leaves the machine."""
    widget = forms.FileInput({"data-marker": marker, "data-warning": warning, "data-within": 4096})
    return forms.FileField(label=label, widget=widget, **options)


class ProjectForm(forms.Form):
    name = forms.CharField(max_length=100)
    schema = _file_field(
        "Linkage schema",
        '"clkConfig"|"features"',
        "This is not a linkage schema.",
        help_text="The JSON file with which every party makes its CLKs.",
    )
    number_parties = forms.IntegerField(label="Number of parties", initial=2, min_value=2, max_value=MOST_PARTIES)
    result_type = forms.ChoiceField(
        label="Result",
        choices=ResultType.choices,
        initial=ResultType.GROUPS,
        widget=forms.RadioSelect,
        help_text="More than two parties can have only groups.",
    )
    uses_blocking = forms.TypedChoiceField(
        label="Which records are compared",
        choices=[("no", "All"), ("yes", "Those that share a block id")],
        coerce="yes".__eq__,
        initial="no",
        widget=forms.RadioSelect,
    )

    def clean_schema(self) -> str:
        data = self.cleaned_data["schema"].read()
        return str(data.decode(json.detect_encoding(data), "replace"))


class RunForm(forms.Form):
    threshold = forms.FloatField(
        min_value=0, max_value=1, help_text="The least Dice score of a matching pair, above 0 and at most 1."
    )
    name = forms.CharField(label="Name (optional)", max_length=100, required=False)


class UploadForm(forms.Form):
    clks = _file_field(
        "File of CLKs",
        '"clks"|"clknblocks"|"encodings"|"blocks"',
        "This is not a file of CLKs. Never send your data file.",
        help_text=f"As clkhash or the encoder writes it, up to {MOST_BYTES // 10**6} MB.",
    )


class BlockedUploadForm(UploadForm):
    blocks = _file_field(
        "File of blocks",
        '"blocks"',
        "This is not a file of blocks. Never send your data file.",
        required=False,
        help_text="From anonlink block. Leave it out if the file of CLKs has its block ids.",
    )
