import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("linkage", "0001_initial"),
        ("projects", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Address",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("expires_at", models.DateTimeField()),
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="anonlink_address",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["created_at"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="AnonlinkProject",
            fields=[
                (
                    "project_ptr",
                    models.OneToOneField(
                        auto_created=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        parent_link=True,
                        primary_key=True,
                        serialize=False,
                        to="projects.project",
                    ),
                ),
                ("notes", models.TextField(blank=True)),
                ("schema", models.TextField()),
                ("clk_bits", models.PositiveIntegerField()),
                (
                    "result_type",
                    models.CharField(
                        choices=[
                            ("groups", "Groups of matching records"),
                            ("similarity_scores", "Similarity scores"),
                            ("permutations", "Permutations and a mask"),
                        ],
                        max_length=20,
                    ),
                ),
                ("uses_blocking", models.BooleanField()),
                ("result_digest", models.CharField(max_length=64)),
                ("runs_made", models.PositiveIntegerField(default=0)),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="anonlink_projects",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["created_at"],
                "abstract": False,
            },
            bases=("projects.project",),
        ),
        migrations.CreateModel(
            name="AnonlinkRun",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("number", models.PositiveIntegerField()),
                ("name", models.CharField(blank=True, max_length=100)),
                ("notes", models.TextField(blank=True)),
                ("threshold", models.FloatField()),
                ("share_compared", models.FloatField(default=0)),
                ("comparisons", models.PositiveBigIntegerField(default=0)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="anonlink_runs",
                        to="anonlink.anonlinkproject",
                    ),
                ),
                (
                    "work",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="anonlink_run",
                        to="linkage.run",
                    ),
                ),
            ],
            options={
                "ordering": ["created_at"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Party",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("index", models.PositiveSmallIntegerField()),
                ("update_digest", models.CharField(max_length=64)),
                ("receipt_digest", models.CharField(blank=True, max_length=64)),
                ("records", models.PositiveIntegerField(null=True)),
                ("uploaded_at", models.DateTimeField(null=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="parties",
                        to="anonlink.anonlinkproject",
                    ),
                ),
            ],
            options={
                "ordering": ["index"],
                "indexes": [
                    models.Index(fields=["update_digest"], name="anonlink_pa_update__1c65f6_idx"),
                    models.Index(fields=["receipt_digest"], name="anonlink_pa_receipt_792d0d_idx"),
                ],
                "constraints": [models.UniqueConstraint(fields=("project", "index"), name="each_party_once")],
            },
        ),
    ]
