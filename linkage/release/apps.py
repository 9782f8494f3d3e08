from django.apps import AppConfig


class ReleaseConfig(AppConfig):
    name = "linkage.release"

    def ready(self) -> None:
        from linkage.retention.signals import destroying

        from .actions.ending import follow_destruction

        destroying.connect(follow_destruction)
