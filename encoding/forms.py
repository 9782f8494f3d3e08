"""Forms about schemas, key agreement and uploads."""

from typing import Any

from django import forms

from projects.models import Custodian

from .actions.schemas import Choices
from .encoder.fields import Field
from .encoder.salted.schema import LOOSEST_RARITY_LIMIT, RARITY_LIMIT
from .encoder.schema import LARGEST_POPULATION, SMALLEST_POPULATION
from .models import Epoch


class _FieldsForm(forms.Form):
    held = forms.TypedMultipleChoiceField(
        label="Fields to link on",
        choices=[(field.value, field.label) for field in Field],
        coerce=Field,
        widget=forms.CheckboxSelectMultiple,
        help_text="Tick each field that at least two custodians hold. A custodian that lacks one still takes part.",
        error_messages={"required": "Tick the fields to link on."},
    )
    population = forms.IntegerField(
        label="Most people in any one file",
        min_value=1,
        max_value=LARGEST_POPULATION,
        help_text=(
            "The most people that any one custodian will upload in the project's life, rounded up. This is the "
            "population: the encoder uses it to decide which details are rare enough to use safely, and refuses a "
            "larger file. A figure far too high finds slightly fewer links. "
            f"Anything under {SMALLEST_POPULATION:,} counts as {SMALLEST_POPULATION:,}."
        ),
    )


class SchemaForm(_FieldsForm):
    stand_ins = forms.CharField(
        label="Extra stand-ins (optional)",
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text=(
            "What these custodians write when they have no value, one on each line, such as “Trauma Male”. These count "
            "as missing. The usual ones, such as Unknown and 1900-01-01, are known already. Never give a real person's."
        ),
    )
    rarity_limit = forms.TypedChoiceField(
        label="Rarity limit",
        choices=[
            (RARITY_LIMIT, f"{RARITY_LIMIT}: the usual limit"),
            (LOOSEST_RARITY_LIMIT, f"{LOOSEST_RARITY_LIMIT}: for thin identifiers, with every custodian's consent"),
        ],
        coerce=float,
        required=False,
        widget=forms.RadioSelect,
        help_text="A higher limit lets commoner details be used. That finds more links, and protects people less.",
    )

    def __init__(self, data: Any = None, *, start: Choices) -> None:
        initial = vars(start) | {"held": start.fields, "stand_ins": "\n".join(start.stand_ins)}
        super().__init__(data, initial=initial)

    def choices(self) -> dict[str, Any]:
        """As the actions take them."""
        data = self.cleaned_data
        return {
            "fields": data["held"],
            "population": data["population"],
            "stand_ins": data["stand_ins"].splitlines(),
            "rarity_limit": data["rarity_limit"] or RARITY_LIMIT,
        }


class ProjectForm(_FieldsForm):
    name = forms.CharField(label="Project name", max_length=100)
    purpose = forms.CharField(
        label="Purpose (optional)",
        required=False,
        max_length=2000,
        widget=forms.Textarea({"rows": 3}),
        help_text="Everyone you invite will see this.",
    )
    field_order = ["name", "purpose"]


class RenewalForm(forms.Form):
    def __init__(self, *args: Any, epoch: Epoch, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["lost"] = forms.ModelMultipleChoiceField(
            Custodian.objects.filter(pk__in=[seat.custodian_id for seat in epoch.roster if seat.card]),
            label="Whose key file is lost or exposed?",
            required=False,
            widget=forms.CheckboxSelectMultiple,
            help_text="They will make new key files. Tick nobody if you only want a new secret.",
        )


def _file_field(label: str, marker: str, maker: str = "the encoder saved", **options: Any) -> forms.FileField:
    """The page's script looks for the marker, so that a data file or key file chosen by mistake is never sent."""
    warning = f"This is not the {label.lower()} that {maker}. Nothing has been sent."
    widget = forms.FileInput({"data-marker": marker, "data-warning": warning})
    return forms.FileField(label=label, widget=widget, **options)


class ImportForm(forms.Form):
    file = _file_field("Schema file", '"veilmatch": "schema"', "a project exported")


class ProfileForm(forms.Form):
    file = _file_field("Profile file", '"veilmatch": "profile"')


class ReplyForm(forms.Form):
    file = _file_field("Reply file", '"veilmatch": "reply"')


class UploadForm(forms.Form):
    file = _file_field("Upload file", "VEILUPLD", help_text="Choose it, or drop it on this page.")
