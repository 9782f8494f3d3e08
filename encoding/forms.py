"""Forms about schemas, key agreement and uploads."""

from dataclasses import dataclass
from typing import Any

from django import forms

from projects.errors import RefusedError
from projects.models import Custodian

from .actions.schemas import BadOptionError, Choices
from .encoder.fields import Field
from .encoder.options import MOST_CHARACTERS, Option
from .encoder.schema import DEFAULT_ENCODING, ENCODINGS, LARGEST_POPULATION, SMALLEST_POPULATION, schema_class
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


@dataclass(frozen=True)
class EncodingChoice:
    """One encoding in the editor. Its options are in groups, each with its name and whether any of it is in use."""

    kind: dict[str, Any]  # its class's attributes: a template would call the class itself
    is_chosen: bool
    groups: list[tuple[str, list[forms.BoundField], bool]]


def _option_field(option: Option) -> forms.Field:
    """It takes any text. The option itself does the checking, and only if its encoding is chosen."""
    choices = {"no": "No", "yes": "Yes"} if isinstance(option.default, bool) else option.choices
    widget: forms.Widget
    if choices:
        widget = (forms.Select if option.group else forms.RadioSelect)(choices=[*choices.items()])
    elif option.is_document:
        widget = forms.Textarea({"rows": 10, "spellcheck": "false"})
    else:
        widget = forms.NumberInput({"step": "any"})
    return forms.CharField(label=option.label, help_text=option.help, widget=widget, required=False)


def _as_typed(value: object) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)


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
    encoding = forms.ChoiceField(label="Encoding", choices=[(name, name) for name in ENCODINGS], required=False)

    def __init__(self, data: Any = None, *, start: Choices) -> None:
        initial = vars(start) | {"held": start.fields, "stand_ins": "\n".join(start.stand_ins)}
        super().__init__(data, initial=initial)
        name = self["encoding"].value()
        self.kind = schema_class(name if name in ENCODINGS else DEFAULT_ENCODING)
        self.fields["held"].required = self.kind.takes_fields
        for encoding in ENCODINGS:
            given = start.options if encoding == start.encoding else {}
            for option in schema_class(encoding).OPTIONS:
                self.fields[f"{encoding}-{option.name}"] = _option_field(option)
                self.initial[f"{encoding}-{option.name}"] = _as_typed(given.get(option.name, option.default))

    def encodings(self) -> list[EncodingChoice]:
        listed = []
        for kind in map(schema_class, ENCODINGS):
            groups = []
            for group in dict.fromkeys(option.group for option in kind.OPTIONS):
                own = [
                    (self[f"{kind.encoding}-{o.name}"], _as_typed(o.default)) for o in kind.OPTIONS if o.group == group
                ]
                in_use = any(field.errors or (field.value() or default) != default for field, default in own)
                groups.append((group, [field for field, _ in own], in_use))
            about = {
                name: getattr(kind, name) for name in ("encoding", "label", "summary", "takes_fields", "has_forecast")
            }
            listed.append(EncodingChoice(about, kind is self.kind, groups))
        return listed

    def choices(self) -> dict[str, Any]:
        """As the actions take them. An option that was left empty has its default."""
        data = self.cleaned_data
        typed = {option.name: data[f"{self.kind.encoding}-{option.name}"] for option in self.kind.OPTIONS}
        return {
            "fields": data["held"],
            "population": data["population"],
            "stand_ins": data["stand_ins"].splitlines(),
            "encoding": self.kind.encoding,
            "options": {name: text for name, text in typed.items() if text},
        }

    def refuse(self, refusal: RefusedError) -> None:
        """Shows it beside what it is about."""
        about = "stand_ins" if refusal.code == "bad_stand_ins" else None
        if isinstance(refusal, BadOptionError):
            about = f"{self.kind.encoding}-{refusal.option.name}"
        self.add_error(about, str(refusal))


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


def file_field(label: str, marker: str, maker: str = "the encoder saved", **options: Any) -> forms.FileField:
    """The page's script looks for the marker, so that a data file or key file chosen by mistake is never sent."""
    warning = f"This is not the {label.lower()} that {maker}. Nothing has been sent."
    widget = forms.FileInput({"data-marker": marker, "data-warning": warning})
    return forms.FileField(label=label, widget=widget, **options)


class ImportForm(forms.Form):
    file = file_field("Schema file", '"veilmatch": "schema"|"clkConfig"', "a project exported, or that clkhash takes")
    file.widget.attrs["data-within"] = MOST_CHARACTERS  # a linkage schema's keys come in any order


class ProfileForm(forms.Form):
    file = file_field("Profile file", '"veilmatch": "profile"')


class ReplyForm(forms.Form):
    file = file_field("Reply file", '"veilmatch": "reply"')


class UploadForm(forms.Form):
    file = file_field("Upload file", "VEILUPLD", help_text="Choose it, or drop it on this page.")
