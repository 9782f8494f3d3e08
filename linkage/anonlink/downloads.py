"""A result as a download, for the pages and the API alike."""

from django.http import FileResponse

from .access import Caller
from .actions import runs
from .models import AnonlinkRun


def result_file(run: AnonlinkRun, by: Caller) -> FileResponse:
    """It is decrypted and sent a piece at a time."""
    file = runs.download_result(run, by=by).open()
    response = FileResponse(file, as_attachment=True, filename=f"run-{run.number}.json")
    response.block_size = 1 << 16
    return response
