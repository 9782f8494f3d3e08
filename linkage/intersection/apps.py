from django.apps import AppConfig


class IntersectionConfig(AppConfig):
    name = "linkage.intersection"

    def ready(self) -> None:
        from linkage.retention.signals import destroying

        from .actions import destroy

        destroying.connect(destroy)
