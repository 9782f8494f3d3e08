import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import linkage.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("encoding", "0001_initial"),
        ("projects", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="PersonKey",
            fields=[
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="person_key",
                        serialize=False,
                        to="projects.project",
                    ),
                ),
                ("key", models.CharField(default=linkage.models._new_key, max_length=64)),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("number", models.PositiveIntegerField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("finished", "Finished"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                            ("erased", "Erased"),
                        ],
                        db_index=True,
                        default="queued",
                        max_length=20,
                    ),
                ),
                ("started_by", models.EmailField(max_length=254)),
                (
                    "full",
                    models.BooleanField(
                        default=False, help_text="Whether it was asked to compare every record afresh."
                    ),
                ),
                (
                    "incremental",
                    models.BooleanField(default=False, help_text="Whether it compares only what has changed."),
                ),
                ("shows_links", models.BooleanField(default=False)),
                ("ended_at", models.DateTimeField(null=True)),
                ("failure", models.TextField(blank=True)),
                ("summary", models.JSONField(null=True)),
                (
                    "previous",
                    models.ForeignKey(
                        help_text="The run whose person ids it carries on.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="linkage.run",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="projects.project"
                    ),
                ),
                (
                    "retry_of",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="retries",
                        to="linkage.run",
                    ),
                ),
                ("uploads", models.ManyToManyField(related_name="runs", to="encoding.upload")),
            ],
            options={
                "ordering": ["-number"],
            },
        ),
        migrations.CreateModel(
            name="Step",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "stage",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (1, "Index new uploads"),
                            (2, "Plan the work"),
                            (3, "Find candidate pairs"),
                            (4, "Compare the pairs"),
                            (5, "Classify pairs and group records into people"),
                            (6, "Erase withdrawn and replaced records"),
                            (7, "Write each custodian's results"),
                            (8, "Write the report"),
                            (9, "Score and solve as Anonlink does"),
                            (10, "Assess an Anonlink project"),
                        ]
                    ),
                ),
                ("part", models.PositiveIntegerField(default=0)),
                (
                    "state",
                    models.CharField(
                        choices=[("waiting", "Waiting"), ("leased", "Leased"), ("done", "Done")],
                        db_index=True,
                        default="waiting",
                        max_length=20,
                    ),
                ),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("lease", models.UUIDField(null=True)),
                ("leased_until", models.DateTimeField(null=True)),
                ("started_at", models.DateTimeField(null=True)),
                ("ended_at", models.DateTimeField(null=True)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="steps", to="linkage.run"
                    ),
                ),
                (
                    "upload",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="encoding.upload"
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(fields=("project", "number"), name="runs_are_numbered"),
        ),
        migrations.AddConstraint(
            model_name="step",
            constraint=models.UniqueConstraint(fields=("run", "stage", "part"), name="each_step_once"),
        ),
    ]
