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
            name="Pair",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("first_pseudonym", models.UUIDField()),
                ("second_pseudonym", models.UUIDField(db_index=True)),
                ("run_number", models.PositiveIntegerField()),
                ("evidence", models.JSONField(null=True)),
                ("probability", models.FloatField()),
                ("gain", models.FloatField(default=0)),
                ("rank", models.PositiveIntegerField(null=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("referred", "Referred"),
                            ("disputed", "Disputed"),
                            ("decided", "Decided"),
                            ("implied", "Implied"),
                        ],
                        default="open",
                        max_length=20,
                    ),
                ),
                ("same", models.BooleanField(null=True)),
                ("decided_on", models.JSONField(null=True)),
                ("changed_at", models.DateTimeField(null=True)),
                (
                    "concern",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("contradiction", "Contradiction"),
                            ("changed", "Changed"),
                            ("passed_over", "Passed Over"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "first_custodian",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="projects.custodian",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pairs",
                        to="projects.project",
                    ),
                ),
                (
                    "second_custodian",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="projects.custodian",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Lease",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("until", models.DateTimeField()),
                (
                    "reviewer",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="lease", to="projects.membership"
                    ),
                ),
                (
                    "pair",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="lease", to="review.pair"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Answer",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "verdict",
                    models.CharField(
                        choices=[
                            ("same", "Same person"),
                            ("different", "Different people"),
                            ("skip", "Skipped"),
                            ("disclose", "Needs values"),
                            ("requested", "Values requested"),
                        ],
                        max_length=20,
                    ),
                ),
                ("note", models.CharField(blank=True, max_length=300)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("disclosed", models.BooleanField(default=False)),
                ("final", models.BooleanField(default=False)),
                ("in_trail", models.BooleanField(default=False)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="projects.project",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "pair",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="review.pair",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Queue",
            fields=[
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="review_queue",
                        serialize=False,
                        to="projects.project",
                    ),
                ),
                ("left_out", models.PositiveIntegerField(default=0)),
                ("threshold", models.FloatField(null=True)),
                ("threshold_chosen_at", models.DateTimeField(null=True)),
                (
                    "run",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="linkage.run"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Sample",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("strata", models.JSONField()),
                ("size", models.PositiveIntegerField(default=0)),
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="sample", to="linkage.run"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Draw",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("stratum", models.PositiveSmallIntegerField()),
                ("place", models.PositiveIntegerField()),
                (
                    "pair",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="draws", to="review.pair"
                    ),
                ),
                (
                    "sample",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="draws", to="review.sample"
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="pair",
            index=models.Index(fields=["project", "state", "rank"], name="review_pair_project_36df19_idx"),
        ),
        migrations.AddIndex(
            model_name="pair",
            index=models.Index(fields=["project", "concern"], name="review_pair_project_d5e0c1_idx"),
        ),
        migrations.AddIndex(
            model_name="pair",
            index=models.Index(fields=["project", "changed_at"], name="review_pair_project_e70e10_idx"),
        ),
        migrations.AddConstraint(
            model_name="pair",
            constraint=models.UniqueConstraint(
                fields=("first_pseudonym", "second_pseudonym", "first_custodian", "second_custodian"),
                name="each_pair_once",
            ),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(fields=["project", "user", "id"], name="review_answ_project_7b8b6f_idx"),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(fields=["verdict", "project", "user"], name="review_answ_verdict_f757c0_idx"),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(fields=["in_trail", "project", "user"], name="review_answ_in_trai_eeb995_idx"),
        ),
        migrations.AddConstraint(
            model_name="answer",
            constraint=models.UniqueConstraint(fields=("pair", "user"), name="one_answer_a_person"),
        ),
    ]
