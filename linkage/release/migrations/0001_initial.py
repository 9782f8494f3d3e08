import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("projects", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Release",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("number", models.PositiveIntegerField()),
                ("run_number", models.PositiveIntegerField()),
                ("analyst_name", models.CharField(max_length=100)),
                ("analyst_email", models.EmailField(max_length=254)),
                ("epsilon", models.FloatField()),
                ("delta", models.FloatField()),
                ("schema_fields", models.JSONField()),
                ("checksum", models.CharField(max_length=64)),
                ("blocks", models.JSONField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("proposed", "Proposed"),
                            ("released", "Released"),
                            ("revoked", "Revoked"),
                            ("lapsed", "Lapsed"),
                        ],
                        db_index=True,
                        default="proposed",
                        max_length=20,
                    ),
                ),
                ("released_at", models.DateTimeField(null=True)),
                ("outcome", models.TextField(blank=True, help_text="How it ended.")),
                (
                    "deleted_at",
                    models.DateTimeField(help_text="When the analyst said that their copies were deleted.", null=True),
                ),
                (
                    "followed_run",
                    models.PositiveIntegerField(help_text="The latest run that was searched for withdrawn records."),
                ),
                (
                    "withdrawn",
                    models.PositiveIntegerField(default=0, help_text="Records withdrawn since, linked or not."),
                ),
                (
                    "analyst",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="releases",
                        to="projects.membership",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="releases", to="projects.project"
                    ),
                ),
            ],
            options={
                "ordering": ["-number"],
            },
        ),
        migrations.CreateModel(
            name="Part",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("source", models.PositiveSmallIntegerField()),
                ("signing_key", models.CharField(max_length=64)),
                ("extract_check", models.CharField(max_length=32)),
                ("approved_by", models.CharField(blank=True, max_length=100)),
                ("approved_at", models.DateTimeField(null=True)),
                (
                    "custodian",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="projects.custodian"
                    ),
                ),
                (
                    "release",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="parts", to="release.release"
                    ),
                ),
            ],
            options={
                "ordering": ["source"],
            },
        ),
        migrations.AddConstraint(
            model_name="release",
            constraint=models.UniqueConstraint(fields=("project", "number"), name="releases_are_numbered"),
        ),
        migrations.AddConstraint(
            model_name="part",
            constraint=models.UniqueConstraint(fields=("release", "custodian"), name="one_part_a_custodian"),
        ),
    ]
