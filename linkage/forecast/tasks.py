"""The worker's part in a forecast."""

import logging

from celery import shared_task

from encoding.actions import forecasts
from encoding.encoder.errors import EncoderError

from . import answer

logger = logging.getLogger(__name__)


@shared_task(name="linkage.forecast")
def work() -> None:
    while forecast := forecasts.claim_forecast():
        try:
            forecasts.finish_forecast(forecast, answer.forecast(forecast.question))
        except EncoderError as error:
            forecasts.fail_forecast(forecast, str(error))
        except Exception:
            logger.exception("Forecast %s failed.", forecast.pk)
            forecasts.fail_forecast(forecast, "The worker met an unexpected error. Its log has the details.")
