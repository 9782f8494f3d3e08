"""Forms about accounts, people, the set-up and the audit trail."""

from typing import Any, cast

from django import forms
from django.contrib.auth import password_validation

from . import trail
from .actions import current_custodians
from .models import Project, Role, Setup, User
from .models.setups import Doubtful, Level, Review


def _organisation_field(label: str, **options: Any) -> forms.CharField:
    """The page offers the organisations that the person already works with, so that each keeps one spelling."""
    return forms.CharField(label=label, max_length=100, widget=forms.TextInput({"list": "organisations"}), **options)


def _date_field(label: str, **options: Any) -> forms.DateField:
    return forms.DateField(label=label, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"), **options)


class ProfileForm(forms.Form):
    name = forms.CharField(label="Your name", max_length=100, widget=forms.TextInput({"autocomplete": "name"}))
    organisation = forms.CharField(label="Your organisation (optional)", required=False, max_length=100)


class AccountForm(forms.ModelForm):  # type: ignore[type-arg]
    password = forms.CharField(
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        validators=[password_validation.validate_password],
        help_text="At least 12 characters. A few unrelated words work well.",
    )
    password_again = forms.CharField(strip=False, widget=forms.PasswordInput({"autocomplete": "new-password"}))

    class Meta:
        model = User
        fields = ["name", "email"]
        labels = {"name": "Your name"}
        error_messages = {"email": {"unique": "This address has an account. Sign in, then open this link again."}}

    def __init__(self, *args: Any, email: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["email"] = email
        self.fields["email"].disabled = bool(email)

    def clean_email(self) -> str:
        return str(self.cleaned_data["email"]).lower()

    def clean_password_again(self) -> None:
        if self.cleaned_data["password_again"] != self.data.get("password"):
            raise forms.ValidationError("The two passwords differ. Type them again.")

    def new_user(self) -> User:
        user: User = self.instance
        user.set_password(self.cleaned_data["password"])
        return user


class CustodianForm(forms.Form):
    name = _organisation_field("Organisation", help_text="For example, Northfield Cancer Registry.")
    email = forms.EmailField(label="Email of the person who will encode its file", max_length=254)


class InvitationForm(forms.Form):
    email = forms.EmailField(max_length=254)
    place = forms.ChoiceField(label="Role", widget=forms.RadioSelect, error_messages={"required": "Choose a role."})
    organisation = _organisation_field(
        "Their organisation (optional)",
        required=False,
        help_text="For a reviewer, an analyst, or a coordinator from elsewhere. Everyone in the project will see it.",
    )

    def __init__(self, *args: Any, project: Project, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.custodians = {str(custodian.pk): custodian for custodian in current_custodians(project)}
        cast(forms.ChoiceField, self.fields["place"]).choices = [
            *((key, f"Acts for {custodian}") for key, custodian in self.custodians.items()),
            (Role.COORDINATOR, "Coordinator"),
            (Role.REVIEWER, "Reviewer"),
            (Role.ANALYST, "Analyst"),
        ]

    def arguments(self) -> dict[str, Any]:
        data = dict(self.cleaned_data)
        place = data.pop("place")
        custodian = self.custodians.get(place)
        return {**data, "role": Role.CUSTODIAN if custodian else place, "custodian": custodian}


class SetupForm(forms.Form):
    purpose = forms.CharField(
        max_length=2000, widget=forms.Textarea({"rows": 3}), help_text="What the linked records will be used for."
    )
    legal_basis = forms.CharField(
        max_length=2000,
        widget=forms.Textarea({"rows": 2}),
        help_text="The law, or the consent, under which the custodians may take part.",
    )
    ethics_reference = forms.CharField(
        max_length=200, help_text="The committee and its reference for the approval, or why none is needed."
    )
    end_date = _date_field("End date", help_text="After this day, the uploads and results are destroyed.")
    level = forms.ChoiceField(
        label="What may come out of the project?", choices=Level, required=False, widget=forms.RadioSelect
    )
    analyst = forms.EmailField(label="The analyst's email", max_length=254, required=False)
    epsilon = forms.FloatField(
        label="Privacy budget: epsilon",
        help_text="For all the private results that the analyst publishes. Lower protects people more.",
        required=False,
    )
    delta = forms.FloatField(
        label="Privacy budget: delta",
        help_text="Well below one over the number of linked people. 1e-08 is one in a hundred million.",
        required=False,
    )
    shows_links = forms.BooleanField(
        label="Custodians may learn which of their own records linked",
        required=False,
        help_text="This lets each check its link rates for bias. It also tells them who is in the other files.",
    )
    review = forms.ChoiceField(
        label="Who reviews doubtful pairs?",
        help_text="Reviewers see only whether each field is the same, similar, different or missing.",
        choices=Review,
        required=False,
        widget=forms.RadioSelect,
    )
    doubtful = forms.ChoiceField(
        label="What happens to doubtful pairs that nobody has decided?",
        choices=Doubtful,
        required=False,
        widget=forms.RadioSelect,
    )
    disclosable = forms.MultipleChoiceField(
        label="Which fields may reviewers ask for?",
        help_text="A custodian seals the values to one reviewer. The site never sees them.",
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    disclosure_budget = forms.IntegerField(
        label="Most values that each custodian may disclose",
        help_text="In the project's whole life. One record's surname is one value.",
        required=False,
        min_value=0,
        max_value=Setup.LARGEST_BUDGET,
    )

    def __init__(self, *args: Any, setup: Setup, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial = setup.terms | {"epsilon": setup.epsilon or 2, "delta": setup.delta or 1e-8}
        cast(forms.ChoiceField, self.fields["disclosable"]).choices = setup.schema_fields
        for what, label, hint in (
            ("results", "Who receives results?", "A person id for each of its own records."),
            ("summary", "Who reads a run's summary?", "It shows how far the files overlap. Coordinators always do."),
        ):
            if setup.roster:
                self.fields[f"{what}_for"] = forms.ModelMultipleChoiceField(
                    current_custodians(setup.project),
                    label=label,
                    help_text=hint,
                    required=False,
                    initial=[entry["id"] for entry in setup.roster if entry[what]],
                    widget=forms.CheckboxSelectMultiple,
                )

    def clean(self) -> dict[str, Any]:
        given = {name: value for name, value in self.cleaned_data.items() if value not in ("", None)}
        if given.get("level") == Level.COUNTS:  # the page then hides these
            given |= {"results_for": [], "shows_links": False}
        return {"results_for": [], "summary_for": [], "disclosure_budget": 0, **given}


class SignOffForm(forms.Form):
    agreed = forms.BooleanField(
        label="I have read this version, and I have the authority to agree to it for my organisation.",
        error_messages={"required": "Tick the box to sign off."},
    )


class TrailForm(forms.Form):
    event = forms.CharField(label="What", required=False, widget=forms.Select)
    actor = forms.CharField(label="Who", required=False, widget=forms.Select)
    since = _date_field("From", required=False)
    until = _date_field("To", required=False)
    before = forms.IntegerField(required=False, min_value=1, max_value=2**62, widget=forms.HiddenInput)

    def __init__(self, *args: Any, project: Project, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        events, actors = (trail.values(project, column) for column in ("event", "actor"))
        self.fields["event"].widget.choices = [("", "Anything"), *((event, trail.words(event)) for event in events)]
        self.fields["actor"].widget.choices = [("", "Anyone"), *((actor, actor) for actor in actors if actor)]

    def filters(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if name != "before"}
