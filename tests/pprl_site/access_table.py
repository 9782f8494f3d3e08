"""Who may do what, for every URL. A method that is not listed must be refused to everyone.

Each module in `access` gives one feature's `PAGES` and `CALLS`, and may give:

- `NOT_PAGES`: downloads and fragments;
- `OWN_JOURNEY`: pages whose accessibility the feature's own browser test checks;
- `arguments(world, run)`: makes the things that its URLs name, and returns their parameters.
"""

from importlib import import_module
from pathlib import Path

from django.urls import URLResolver, get_resolver

from tests.pprl_site.access.visitors import *  # noqa: F403

FEATURES = [
    import_module(f"tests.pprl_site.access.{path.stem}") for path in sorted(Path(__file__).parent.glob("access/*.py"))
]


def _gathered(name):
    return [getattr(feature, name) for feature in FEATURES if hasattr(feature, name)]


PAGES, CALLS = ({url: rule for rows in _gathered(name) for url, rule in rows.items()} for name in ("PAGES", "CALLS"))
NOT_PAGES, OWN_JOURNEY = (set().union(*_gathered(name)) for name in ("NOT_PAGES", "OWN_JOURNEY"))
TABLE = PAGES | CALLS


def arguments(world, run):
    return {name: value for make in _gathered("arguments") for name, value in make(world, run).items()}


def rules(name):
    return {method: allowed for methods, allowed in TABLE[name].items() for method in methods.split()}


def routes(resolver=None, namespace="", parameters=()):
    """The name and parameters of each URL that the site has."""
    for route in (resolver or get_resolver()).url_patterns:
        taken = (*parameters, *route.pattern.regex.groupindex)
        if isinstance(route, URLResolver):
            yield from routes(route, f"{route.namespace}:" if route.namespace else namespace, taken)
        else:
            yield f"{namespace}{route.name}", taken
