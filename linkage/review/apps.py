from django.apps import AppConfig


class ReviewConfig(AppConfig):
    name = "linkage.review"

    def ready(self) -> None:
        from projects.actions import custodians_changed

        from .actions.erasure import follow_custodians

        custodians_changed.connect(follow_custodians)
