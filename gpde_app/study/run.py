"""A whole study: from its sheet to trials.csv, episodes.csv and report.html."""

from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from threadpoolctl import threadpool_limits

from gpde_app import __version__
from gpde_app.errors import GpdeError
from gpde_app.output.exports import Format
from gpde_app.sources import DEMO
from gpde_app.storage.bank_file import load_bank
from gpde_app.study.analyses import plan_analyses
from gpde_app.study.batch.plan import BatchOptions
from gpde_app.study.batch.run import make_folder, run_batches, share_cores
from gpde_app.study.courses import Courses
from gpde_app.study.demo import write_demo_study
from gpde_app.study.design import Design, read_design
from gpde_app.study.findings import Findings
from gpde_app.study.measures import SHORTEST_EPISODE
from gpde_app.study.report import write_report
from gpde_app.study.tidy import write_episodes, write_trials
from gpde_app.system.digests import file_digest
from gpde_app.system.files import replacing
from gpde_app.tables.sidecar import Sidecar, checksums, read_sidecar, write_sidecar

_FILES = "trials.csv", "episodes.csv", "report.html"
_RECORD = "study.json"


@dataclass(frozen=True)
class StudyResults:
    trials: Path
    episodes: Path
    report: Path
    notes: tuple[str, ...]  # what the user should know of the sheet and the files
    count: int  # of trials
    doubtful: int  # trials to look at
    failed: int  # those of them whose file was missing, unreadable or damaged
    sheet: Path  # that was read


def run_study(
    sheet: Path | str,
    out: Path | str,
    *,
    bank: Path | str | None = None,
    by: str | None = None,
    shortest_episode: float = SHORTEST_EPISODE,
    smoothing: bool = True,
    show_faces: bool = False,
    overwrite: bool = False,
    jobs: int | None = 1,
    cluster: str | None = None,
    progress: Callable[[float, int], object] = lambda done, total: None,
    cancel: Event | None = None,
) -> StudyResults:
    """As `gpde study`. With `jobs` None, there is a process for each core.

    `progress` hears how many files are done, and of how many. Soon after `cancel` is set,
    `concurrent.futures.CancelledError` is raised, and the next run resumes.
    """

    def advance(done: float, total: int) -> None:
        if cancel and cancel.is_set():
            raise CancelledError
        progress(done, total)

    if not 0 <= shortest_episode <= 60:
        raise GpdeError(f"The shortest episode must be 0 to 60 seconds, not {shortest_episode:g}.")
    if str(sheet) == DEMO:
        sheet = write_demo_study(make_folder(Path(out) / DEMO), lambda: advance(0, 1))
    design, bank_file = read_design(Path(sheet)), Path(bank).resolve() if bank else None
    findings = Findings(Courses(design, by), shortest_episode)
    record: Sidecar = {
        "version": __version__,
        "bank": {"id": load_bank(bank_file).id},
        "sheet": Path(sheet).name,
        "participants": list(dict.fromkeys(trial.participant for trial in design.trials)),
        "baselines": any(trial.baseline for trial in design.trials),
        "settings": {
            "bank": bank_file and bank_file.name,
            "by": findings.courses.by,
            "shortest_episode": shortest_episode,
            "smoothing": smoothing,
            "show_faces": show_faces,
        },
    }
    out = make_folder(Path(out))
    _require_replaceable(out, record, overwrite)
    processes, spare = share_cores(jobs, len({t.span.file for t in design.trials}), cluster)
    exports = (Format.CONTACT_SHEET,) * show_faces
    # The frames' tables follow the sheet. Even so, one that the user has edited is never replaced.
    settings = BatchOptions(None, bank_file, exports, True, spare, smoothing=smoothing)
    analyses, faults, notes = plan_analyses(design.trials, out, settings), [], list(design.notes)
    advance(0, len(analyses.trials))
    with (
        threadpool_limits(1, "blas"),
        closing(run_batches(analyses.batches, processes, cluster, advance)) as outcomes,
    ):
        for outcome in outcomes:
            trials = analyses.trials[outcome.job.table.parent, outcome.job.source]
            faults.append(findings.add(outcome, trials))
            notes += filter(None, [*outcome.notes, faults[-1]])
    if not any(finding.measures for finding in findings):
        raise GpdeError(
            f"No file of {sheet} could be analysed. Their paths lead from its folder. {faults[0]}"
        )
    _require_replaceable(out, record, overwrite)  # the user may have been at work meanwhile
    _publish(out, design, findings, record | {"environment": findings.environment})
    trials_file, episodes, report = (out / name for name in _FILES)
    return StudyResults(
        trials_file,
        episodes,
        report,
        tuple(dict.fromkeys(notes)),
        len(design.trials),
        doubtful=sum(any(findings.problems(finding)) for finding in findings),
        failed=sum(finding.fault is not None for finding in findings),
        sheet=Path(sheet).absolute(),
    )


def _require_replaceable(out: Path, record: Sidecar, overwrite: bool) -> None:
    earlier = read_sidecar(out / _RECORD)
    ours = {*checksums(earlier).values(), *earlier.get("replaced", ())}
    for path in (out / name for name in (*_FILES, _RECORD)):
        if not path.exists():
            continue
        if "participants" not in earlier or (path.name in _FILES and file_digest(path) not in ours):
            raise GpdeError(
                f"{path} is not as a study wrote it, and may hold your work, so it is never "
                "replaced. Move it, or choose another --out."
            )
    if not earlier or overwrite:
        return
    dropped = set(earlier["participants"]) - set(record["participants"])
    differences = {
        "sheet": dropped and earlier["sheet"] != record["sheet"],
        "version of GPDE": earlier["version"] != record["version"],
        "bank": earlier["bank"] != record["bank"],
        "setting of smoothing": earlier["settings"]["smoothing"] != record["settings"]["smoothing"],
    }
    if other := next((name for name, differs in differences.items() if differs), None):
        raise GpdeError(
            f"{out} holds a study from another {other}. Choose another --out, or replace its "
            "results with --overwrite."
        )


def _publish(out: Path, design: Design, findings: Findings, record: Sidecar) -> None:
    """The record goes first and knows the old files too, so a crash makes none look edited."""
    with ExitStack() as stack:
        trials, episodes, report = parts = [stack.enter_context(replacing(out / n)) for n in _FILES]
        write_trials(trials, design, findings)
        write_episodes(episodes, design, findings)
        write_report(report, findings, record, design.notes)
        written = dict(zip(_FILES, map(file_digest, parts), strict=True))
        replaced = [file_digest(out / name) for name in _FILES if (out / name).exists()]
        write_sidecar(out / _RECORD, record | {"checksums": written, "replaced": replaced})
