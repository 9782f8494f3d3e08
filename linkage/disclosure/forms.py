"""The files that reviewers and custodians send, and the size of a batch."""

from django import forms

from encoding.encoder.disclosure.request import MAX_PAIRS
from encoding.forms import file_field


class CardForm(forms.Form):
    file = file_field("Card", '"veilmatch": "card"')


class AnswerForm(forms.Form):
    file = file_field("Sealed answer", "VEILSEAL")


class DecisionsForm(forms.Form):
    file = file_field("Decisions file", '"veilmatch": "decisions file"')


class AskForm(forms.Form):
    """The number of pairs that the page showed, so that none that were marked since go unseen."""

    most = forms.IntegerField(min_value=1, max_value=MAX_PAIRS)
