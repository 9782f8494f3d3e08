"""What the review's pages send."""

from django import forms

from .actions.answers import CHOICES
from .models import Answer, Verdict
from .sampling import MOST_DRAWS


class PairForm(forms.Form):
    pair = forms.UUIDField()


class AnswerForm(PairForm):
    verdict = forms.ChoiceField(choices=[(choice, choice) for choice in CHOICES])
    note = forms.CharField(required=False, max_length=Answer.LONGEST_NOTE)


class RulingForm(PairForm):
    RULINGS = {Verdict.SAME.value: True, Verdict.DIFFERENT.value: False, "reopen": None}

    ruling = forms.ChoiceField(choices=[(choice, choice) for choice in RULINGS])


class SampleForm(forms.Form):
    size = forms.IntegerField(
        label="Pairs in the sample",
        help_text="Four times as many pairs make the interval about half as wide.",
        min_value=1,
        max_value=MOST_DRAWS,
        initial=200,
    )
