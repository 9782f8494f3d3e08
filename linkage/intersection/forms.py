"""An exchange's terms, and the file of a message."""

from typing import Any, cast

from django import forms

from encoding.encoder.intersection.messages import MAX_MESSAGE_BYTES
from encoding.encoder.intersection.terms import Level
from encoding.forms import file_field
from projects.actions import current_custodians
from projects.models import Custodian, Membership

from .actions import EVERY_KEY, match_keys
from .models import LEVELS


class ProposalForm(forms.Form):
    other = forms.ModelChoiceField(Custodian.objects.none(), empty_label=None, label="The other custodian")
    level = forms.ChoiceField(choices=LEVELS, initial=Level.COUNT, widget=forms.RadioSelect, label="What is learnt")
    both_learn = forms.TypedChoiceField(
        choices=[("both", "Both of you"), ("first", "You alone")],
        coerce=lambda value: value == "both",
        initial="both",
        widget=forms.RadioSelect,
        label="Who learns it",
    )
    key = forms.ChoiceField(
        required=False,
        label="People match on",
        help_text="One key misses everyone with a slip or a gap in it. Every key finds far more, and also shows how"
        " many of each person's keys agree.",
    )

    def __init__(self, member: Membership, data: Any) -> None:
        super().__init__(data)
        others = current_custodians(member.project).exclude(memberships=member)
        cast("forms.ModelChoiceField[Custodian]", self.fields["other"]).queryset = others
        cast(forms.ChoiceField, self.fields["key"]).choices = [
            ("", "The first key for a count, every key for ids"),
            (EVERY_KEY, "Every key"),
            *((recipe.name, recipe.label) for recipe in match_keys(member.project)),
        ]


class MessageForm(forms.Form):
    file = file_field("Sealed message", "VEILSEAL", help_text=f"At most {MAX_MESSAGE_BYTES // 10**6} MB.")
