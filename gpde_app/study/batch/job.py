"""Analyses one file, in whichever process is given it."""

import math
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import ExitStack, closing
from functools import lru_cache
from itertools import count
from pathlib import Path

from gpde_app.api import Analyzer, track_file
from gpde_app.calibration.origins import frames_from
from gpde_app.core.profile import Profile
from gpde_app.errors import GpdeError
from gpde_app.output.exports import Format
from gpde_app.output.exports.convert import convert
from gpde_app.sources.files import FileSource, open_file
from gpde_app.sources.sequence import open_sequence
from gpde_app.storage.store import profiles_folder
from gpde_app.study.batch.baselines import Rest, find_rest
from gpde_app.study.batch.inputs import content_of, size_of
from gpde_app.study.batch.plan import BatchOptions, Job, Outcome
from gpde_app.study.batch.results_folder import TABLE, Slot
from gpde_app.study.batch.sinks import open_sinks
from gpde_app.system.files import relative_path, writing
from gpde_app.tables.results import read_results
from gpde_app.tables.sidecar import Sidecar, describe, environment, read_sidecar

Progress = Callable[[float], object]  # of one file, from 0 to 1

_FROM_TABLE = Format.ELAN, Format.PARQUET, Format.PLOT
_PROGRESS_EVERY = 50  # frames


class _Setup:
    """The models that some options ask for. Baselines are measured only if a file needs them."""

    def __init__(self, settings: BatchOptions) -> None:
        self._settings = settings
        self.analyzer = self._analyzer({})
        self.rests: dict[int | None, Rest | None] = {}
        name = settings.profile.stem if settings.profile else None
        self.made_by = describe(self.analyzer.model, name)
        self.made_by["environment"] = environment()
        self.made_by["profiles"] = {
            str(face): describe(self.analyzer.models[face], path.stem)["profile"]
            for face, path in settings.profiles
        }

    def learn_rests(self, progress: Progress) -> None:
        if self.rests or not self._settings.baselines:
            return
        frames, model = count(1), self.analyzer.model
        rests = {
            face: find_rest(model, spans, lambda: next(frames) % _PROGRESS_EVERY or progress(0))
            for face, spans in self._settings.baselines
        }
        self.analyzer = self._analyzer({face: rest.profile for face, rest in rests.items() if rest})
        self.rests = rests

    def _analyzer(self, rests: dict[int | None, Profile]) -> Analyzer:
        settings = self._settings
        return Analyzer(
            rests.get(None, settings.profile),
            settings.bank,
            smoothing=settings.smoothing,
            faces=settings.faces,
            profiles=dict(settings.profiles) | {f: p for f, p in rests.items() if f is not None},
            check_owner=settings.check_owner,
        )


_load = lru_cache(maxsize=1)(_Setup)


def run_job(job: Job, progress: Progress = lambda _: None) -> Outcome:
    """A fault of this file is in the outcome. One of the bank or the profile raises."""
    setup = _load(job.settings)
    try:
        planned = {**setup.made_by, **_describe_job(job)}
        slot = Slot(job, planned)
        with writing(job.table):
            if missing := slot.missing():
                setup.learn_rests(progress)
                sidecar = planned | _describe_teaching(job, setup, planned["source"]["sha256"])
                _analyze(job, setup.analyzer, slot, missing, sidecar, progress)
            slot.follow_source()
            notes, error = slot.report()
        done, content = read_sidecar(job.table), planned["source"]["sha256"]
        counts = done["frames"], done["faces"]
        return Outcome(job, *counts, not missing, done["shortfall"], error, notes, content)
    except GpdeError as fault:
        return Outcome(job, error=str(fault))
    except CancelledError:
        raise
    except Exception as fault:  # a library's complaint about one file must not end the study
        return Outcome(job, error=f"{job.source} could not be analysed: {fault!r}.")


def _describe_job(job: Job) -> Sidecar:
    """The input and the options, with paths from the results folder."""
    source, settings, folder = job.source, job.settings, job.table.parent

    def place(profile: Path) -> str:
        in_store = profile.parent == profiles_folder().absolute()
        return profile.stem if in_store else relative_path(profile, folder)

    return {
        "source": {
            "path": relative_path(source, folder),
            "bytes": size_of(source),
            "sha256": content_of(source),
        },
        "settings": {
            "profile": settings.profile and place(settings.profile),
            "profiles": {str(face): place(path) for face, path in settings.profiles},
            "bank": settings.bank and relative_path(settings.bank, folder),
            "exports": settings.exports,
            "sequence": settings.sequence if source.is_dir() else None,
            "smoothing": settings.smoothing,
            "faces": settings.faces,
            "check_owner": settings.check_owner,
            "baselines": [
                {
                    "for_face": face,
                    "sha256": content_of(span.file),
                    "face": span.face,
                    "start": span.start,
                    "end": span.end if math.isfinite(span.end) else None,
                }
                for face, spans in settings.baselines
                for span in spans
            ],
        },
    }


def _describe_teaching(job: Job, setup: _Setup, content: str) -> Sidecar:
    """The frames that gave a rest, and all those of this input that a model has learnt from."""
    rests = {face: rest for face, rest in setup.rests.items() if rest}
    models = setup.analyzer.model, *setup.analyzer.models.values()
    taught = {frame for model in models for frame in frames_from(content, model.profile.samples)}
    taught.update(*(rest.frames for rest in rests.values() if rest.baseline.file == job.source))
    return {
        "taught": sorted(taught),
        "rests": [
            {
                "for_face": face,
                "path": relative_path(rest.baseline.file, job.table.parent),
                "frames": rest.frames,
            }
            for face, rest in rests.items()
        ],
    }


def _open(job: Job) -> FileSource:
    if job.settings.sequence and job.source.is_dir():
        return open_sequence(job.source, job.settings.sequence)
    return open_file(job.source, 1 + job.settings.spare_cores)


def _analyze(
    job: Job,
    analyzer: Analyzer,
    slot: Slot,
    missing: list[str],
    sidecar: Sidecar,
    progress: Progress,
) -> None:
    settings, pipeline = job.settings, analyzer.pipeline()
    with _open(job) as source, slot.workspace() as folder:
        table = folder / "table.part"
        parts = {kind: folder / f"{kind}.part" for kind in settings.exports if kind in missing}
        if Format.VIDEO in parts:
            parts[Format.VIDEO] = folder / "part.mp4"  # the suffix gives the format
        counts = dict.fromkeys(("frames", "rows", "faces", "most_faces", "strangers"), 0)
        sizes = set()
        with ExitStack() as stack:
            sinks = list(open_sinks(stack, source, analyzer, table, parts))
            scenes = track_file(pipeline, source, settings.spare_cores)
            for frames, scene in enumerate(stack.enter_context(closing(scenes)), 1):
                results = pipeline.read(scene)
                for sink in sinks:
                    sink(results)
                sizes.add(scene.frame.pixels.shape[1::-1])
                counts["frames"] = frames
                counts["rows"] += len(results)
                counts["faces"] += bool(scene.subjects)
                counts["most_faces"] = max(counts["most_faces"], scene.face_count)
                counts["strangers"] += bool(scene.subjects) and all(r.stranger for r in results)
                if frames % _PROGRESS_EVERY == 0:
                    progress(min(frames / source.frame_count, 1) if source.frame_count else 0)
        size = sizes.pop() if len(sizes) == 1 else None
        sidecar = {**sidecar, **counts, "size": size, "shortfall": source.shortfall}
        if later := {kind: part for kind, part in parts.items() if kind in _FROM_TABLE}:
            written = read_results(table)
            for kind, part in later.items():
                convert(written, job.table, sidecar, kind, part)
        slot.publish({TABLE: table} | {kind.value: part for kind, part in parts.items()}, sidecar)
