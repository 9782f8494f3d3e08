"""What an operator's tools ask for: /health, /ready, /metrics, and a line in the log for each request."""

import logging
from collections.abc import Callable, Iterator
from time import perf_counter

from django.conf import settings
from django.core.files.storage import default_storage
from django.db.models import Count, Min, QuerySet, Sum
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from linkage.models import Run, Step
from projects.models import Project, StoredFile

from .celery import app

logger = logging.getLogger(__name__)
_SECONDS = Histogram("veilmatch_request_seconds", "Time to answer a request", ["view", "status"])


class MonitoringMiddleware:
    """Comes first, since probes call a container by its address and without TLS, which the site proper refuses."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if probe := _PROBES.get(request.path):
            return probe(request)
        start = perf_counter()
        response = self._get_response(request)
        # The view's name stands in for the path, which for an invitation is a credential.
        view, seconds = request.resolver_match.view_name if request.resolver_match else "", perf_counter() - start
        _SECONDS.labels(view, response.status_code).observe(seconds)
        logger.info("request", extra={"view": view, "status": response.status_code, "seconds": round(seconds, 3)})
        return response


def _health(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"alive": True})


def _ready(request: HttpRequest) -> HttpResponse:
    checks: dict[str, Callable[[], object]] = {
        "database": Project.objects.exists,
        "queue": _reach_queue,
        "storage": lambda: default_storage.exists("ready"),
    }
    states = {name: _answers(name, check) for name, check in checks.items()}
    return JsonResponse(states, status=200 if all(states.values()) else 503)


def _answers(name: str, check: Callable[[], object]) -> bool:
    try:
        check()
    except Exception as error:
        logger.warning("The %s does not answer (%s).", name, type(error).__name__)
        return False
    return True


def _reach_queue() -> None:
    with app.connection_for_write() as connection:
        connection.ensure_connection(max_retries=0)


def _metrics(request: HttpRequest) -> HttpResponse:
    token = settings.METRICS_TOKEN
    if not (token and constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {token}")):
        return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(REGISTRY) + generate_latest(_Work()), content_type=CONTENT_TYPE_LATEST)


class _Work(Collector):
    """Read from the database, so that it covers every worker."""

    def collect(self) -> Iterator[GaugeMetricFamily]:
        active = Run.objects.filter(state__in=Run.ACTIVE)
        yield _by_state("runs", Run.objects.all(), Run.State.values)
        yield _by_state("steps", Step.objects.filter(run__in=active), Step.State.values)
        oldest = active.aggregate(at=Min("created_at", default=(now := timezone.now())))["at"]
        yield GaugeMetricFamily(
            "veilmatch_oldest_run_seconds", "Age of the oldest active run", (now - oldest).total_seconds()
        )
        stored = StoredFile.objects.aggregate(size=Sum("size_bytes", default=0))["size"]
        yield GaugeMetricFamily("veilmatch_stored_bytes", "Size of the stored files", stored)


def _by_state(name: str, rows: QuerySet[Run] | QuerySet[Step], states: list[str]) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(f"veilmatch_{name}", f"Number of {name}", labels=["state"])
    counts = dict(rows.order_by().values_list("state").annotate(Count("pk")))
    for state in states:
        gauge.add_metric([state], counts.get(state, 0))
    return gauge


_PROBES = {"/health": _health, "/ready": _ready, "/metrics": _metrics}
