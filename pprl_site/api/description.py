"""How the calls are grouped in the OpenAPI description."""

from drf_spectacular.openapi import AutoSchema

SUBJECTS = {
    "pprl_site.api.projects": "Projects",
    "projects.api.people": "People",
    "projects.api.setups": "Set-up",
    "encoding.api.schemas": "Schema",
    "encoding.api.agreement": "Key agreement",
    "encoding.api.uploads": "Uploads",
    "linkage.api": "Runs and results",
    "linkage.report.api": "Runs and results",
    "linkage.review.api": "Review",
    "linkage.disclosure.api": "Disclosure",
    "linkage.intersection.api": "Set intersection",
    "linkage.release.api": "Releases",
    "linkage.retention.api": "Retention",
    "projects.api.trail": "Audit trail",
    "projects.api.tokens": "Tokens",
}


class BySubject(AutoSchema):
    def get_tags(self) -> list[str]:
        return [SUBJECTS[type(self.view).__module__]]
