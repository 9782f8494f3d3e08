import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("encoding", "0001_initial"),
        ("projects", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Exchange",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("number", models.PositiveIntegerField()),
                ("agreement", models.CharField(max_length=64)),
                (
                    "level",
                    models.CharField(
                        choices=[
                            ("count", "How many people are in both files"),
                            ("ids", "Which people are in both files"),
                        ],
                        max_length=20,
                    ),
                ),
                ("both_learn", models.BooleanField(help_text="If not, only the first custodian learns the result.")),
                ("keys", models.JSONField()),
                ("sent", models.PositiveIntegerField(default=0, help_text="The messages that the site has taken.")),
                (
                    "state",
                    models.CharField(
                        choices=[("open", "Under way"), ("finished", "Finished"), ("closed", "Closed")],
                        db_index=True,
                        default="open",
                        max_length=20,
                    ),
                ),
                ("outcome", models.TextField(blank=True, help_text="How it ended.")),
                (
                    "epoch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="encoding.epoch"
                    ),
                ),
                (
                    "first",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="projects.custodian"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="exchanges", to="projects.project"
                    ),
                ),
                (
                    "second",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="projects.custodian"
                    ),
                ),
            ],
            options={
                "ordering": ["-number"],
                "constraints": [models.UniqueConstraint(fields=("project", "number"), name="exchanges_are_numbered")],
            },
        ),
    ]
