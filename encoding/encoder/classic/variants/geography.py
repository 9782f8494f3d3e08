"""Geographic neighbourhoods: a place's tokens are the cells of a grid that lie around it."""

from functools import partial
from math import cos, floor, radians

from ...options import Option
from ..features import Feature
from ..plan import Plan

ORDER = 12
OPTIONS = (
    Option(
        "cell_km",
        "Size of a map cell",
        0.0,
        'In kilometres. 0 is off. Files give degrees in columns named "latitude" and "longitude".',
        most=1000,
        group="Neighbourhoods",
    ),
    Option("cell_reach", "Neighbouring map cells", 2, "How many on each side.", most=5, group="Neighbourhoods"),
    Option(
        "latitude", "The region's latitude", 0.0, "It keeps cells square.", least=-85, most=85, group="Neighbourhoods"
    ),
)
_EARTH_KM = 6371
_SMALLEST_KM = 0.001
_WEIGHT = 6  # as much as a road's name


def cell_of(latitude: float, longitude: float, km: float, region: float) -> tuple[int, int]:
    east, north = _EARTH_KM * cos(radians(region)) * radians(longitude), _EARTH_KM * radians(latitude)
    return floor(east / km), floor(north / km)


def cells_around(value: str, km: float, reach: int, region: float) -> list[str]:
    try:
        latitude, longitude = map(float, value.replace(",", ".").split())
    except ValueError:
        return []
    if not (abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude)):  # 0, 0 stands in for unknown
        return []
    (east, north), steps = cell_of(latitude, longitude, max(km, _SMALLEST_KM), region), range(-reach, reach + 1)
    return [f"{east + right} {north + up}" for right in steps for up in steps]


def change(plan: Plan, km: float, reach: int, region: float) -> Plan:
    tokens = partial(cells_around, km=km, reach=reach, region=region)
    cells = (2 * reach + 1) ** 2
    return plan.with_feature(Feature("location", (), tokens, _WEIGHT, cells, columns=("latitude", "longitude")))
