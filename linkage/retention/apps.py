from django.apps import AppConfig


class RetentionConfig(AppConfig):
    name = "linkage.retention"

    def ready(self) -> None:
        from projects.actions.roster import custodian_leaving

        from .actions import follow_leaving

        custodian_leaving.connect(follow_leaving)
