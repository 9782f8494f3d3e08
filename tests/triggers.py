from django.db import connection

_GUARDS = {"sqlite": ["audit_no_update", "audit_no_delete"], "postgresql": ["audit_no_change ON projects_auditentry"]}


def unguard_trail():
    """As the database's owner can."""
    with connection.cursor() as cursor:
        for trigger in _GUARDS[connection.vendor]:
            cursor.execute(f"DROP TRIGGER {trigger}")
