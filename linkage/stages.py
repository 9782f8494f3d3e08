"""What a worker does in each stage of a run.

A stage writes only into its attempt's folder of drafts, and returns what makes them count. That is called under the
project's lock, and only if the lease still holds, so an attempt that was given up on can spoil nothing.
"""

from collections.abc import Callable
from functools import partial

from encoding.actions import uploads
from projects import vault

from . import display, pipeline, report
from .actions import steps
from .anonlink import stages as anonlink
from .models import Run, Step
from .review import work as review

Publish = Callable[[], None]
Stage = Step.Stage


def _job(run: Run) -> pipeline.Job:
    files = [[pipeline.Stored(each.path, each.index_path) for each in upload.chain()] for upload in run.inputs()]
    return pipeline.Job(files, previous=run.previous.outcome_path if run.previous else None, full=run.full)


def _made_by(step: Step) -> vault.Path:
    return step.run.scratch / f"{step.stage}-{step.part}"


def _made_in(run: Run, stage: Stage) -> list[vault.Path]:
    return [_made_by(step) for step in run.steps.filter(stage=stage).order_by("part")]


def _index(step: Step, draft: vault.Path) -> Publish:
    assert step.upload
    pipeline.index(step.upload.path, draft)
    return partial(draft.replace, step.upload.index_path)


def _plan(step: Step, draft: vault.Path) -> Publish:
    job = _job(step.run)
    return partial(steps.add_steps, step.run, job.blocks, job.shards, job.incremental)


def _block(step: Step, draft: vault.Path) -> Publish:
    _job(step.run).block(step.part, draft)
    return partial(draft.replace, _made_by(step))


def _compare(step: Step, draft: vault.Path) -> Publish:
    _job(step.run).compare(step.part, _made_in(step.run, Stage.BLOCK), draft)
    return partial(draft.replace, _made_by(step))


def _decide(step: Step, draft: vault.Path) -> Publish:
    run = step.run
    _job(run).decide(
        _made_in(run, Stage.COMPARE),
        draft,
        id_key=bytes.fromhex(run.project.person_key.key),
        run=run.number,
        decisions=review.decisions(run.project),
        doubtful=review.doubtful(run.project),
    )
    return partial(draft.replace, run.outcome_path)


def _erase(step: Step, draft: vault.Path) -> Publish:
    assert step.upload
    with (draft / step.upload.path.name).open("wb") as sink:
        uploads.holding(step.upload).write(sink)
    pipeline.index(draft / step.upload.path.name, draft / step.upload.index_path.name)
    return partial(uploads.merge_chain, step.upload, draft)


def _results(step: Step, draft: vault.Path) -> Publish:
    run, outcome = step.run, step.run.outcome()
    for custodian in outcome.custodians:
        pipeline.write_results(outcome, custodian, draft / custodian, show_links=run.shows_links)
    return partial(draft.replace, run.results_folder)


def _report(step: Step, draft: vault.Path) -> Publish:
    run, outcome = step.run, step.run.outcome()
    seconds = {stage.label: stage.seconds for stage in display.progress(run) if stage.seconds is not None}
    summary = report.build(outcome, seconds=seconds) | {"update": outcome.update}
    review.fill_queue(run, outcome)
    return partial(steps.finish_run, run, summary)


STAGES: dict[int, Callable[[Step, vault.Path], Publish]] = {
    Stage.INDEX: _index,
    Stage.PLAN: _plan,
    Stage.BLOCK: _block,
    Stage.COMPARE: _compare,
    Stage.DECIDE: _decide,
    Stage.ERASE: _erase,
    Stage.RESULTS: _results,
    Stage.REPORT: _report,
    Stage.SCORE: anonlink.score,
    Stage.ASSESS: anonlink.assess,
}
