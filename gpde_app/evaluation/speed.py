"""Benchmarks of a frame's analysis and of fitting, beside the peers in the same run."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count, cycle, islice
from pathlib import Path

import cv2
import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel

from gpde_app.arrays import Floats, Pixels
from gpde_app.core.frame import Frame
from gpde_app.core.outputs import AUS
from gpde_app.core.profile import Profile, Sample
from gpde_app.errors import GpdeError
from gpde_app.evaluation.peer import landmarker
from gpde_app.evaluation.report import Report
from gpde_app.maths.experts import adapt
from gpde_app.maths.fusion import fuse
from gpde_app.maths.gp import Domain
from gpde_app.model.bank import Bank
from gpde_app.model.model import Model
from gpde_app.pipeline import Faces, Pipeline
from gpde_app.sources.demo import Actor
from gpde_app.sources.files import open_file
from gpde_app.tracking.tracker import Tracker
from gpde_app.training.augmentation.transforms import add_noise, clutter

_FRAMES, _ROUNDS = 60, 4
_VGA, _HD = (640, 480), (1280, 720)


def report_speed(report: Report, bank: Bank, videos: Sequence[Path], peer: Path | None) -> None:
    """The first video, or else the demo, also serves for the made-up scenes and the stages."""
    clips = {path.name: _pictures(bank, path) for path in videos} or {"Demo": _pictures(bank, None)}
    pictures = next(iter(clips.values()))
    model = Model(bank, _profile(bank, pictures, 30))
    _report_frames(report, model, clips, peer)
    _report_stages(report, model, pictures)
    _report_models(report, bank, pictures)
    _report_experts(report, bank)


def _pictures(bank: Bank, video: Path | None) -> list[Pixels]:
    if video is None:
        actor = Actor(bank)
        return [actor.act(number / 10, None) for number in range(_FRAMES)]
    with open_file(video) as source:
        return [frame.pixels for frame in islice(source, _FRAMES)]


def _profile(bank: Bank, pictures: Sequence[Pixels], frames: int) -> Profile:
    """Labelled by the bank, with a third of the AUs unknown, as prompts leave them."""
    faces = [face for face in map(Tracker().track, pictures) if face]
    if not faces:
        raise GpdeError("No face was found at the start of the first video. Choose another.")
    model, random, samples = Model(bank), np.random.default_rng(0), []
    for index, face in zip(range(frames), cycle(faces)):
        read = model.predict(face)
        labels = {au: au in read.active_aus for au in AUS if random.random() < 2 / 3}
        samples.append(Sample(replace(face), read.expression, labels, group=str(index // 2)))
    return Profile(tuple(samples))


def _race(runners: dict[str, Callable], inputs: Sequence) -> dict[str, tuple[float, float]]:
    """Mean milliseconds a call, on the clock and of CPU. Turns cancel the machine's drift."""
    totals = {name: np.zeros(2) for name in runners}
    for turn in range(_ROUNDS + 1):
        for name, run in runners.items():
            start = np.array([time.perf_counter(), time.process_time()])
            for value in inputs if turn % 2 else inputs[::-1]:  # back and forth: no jump cut
                run(value)
            if turn:  # the first warms up
                totals[name] += [time.perf_counter(), time.process_time()] - start
    return {name: tuple(1e3 * total / len(inputs) / _ROUNDS) for name, total in totals.items()}


def _analyser(model: Model, faces: Faces = "one") -> Callable[[Pixels], object]:
    pipeline, numbers = Pipeline(model, faces=faces), count(1)
    return lambda pixels: pipeline.process_all(Frame(pixels, number := next(numbers), number / 30))


def _framed(pixels: Pixels, size: tuple[int, int], zoom: float = 1, sway: float = 0) -> Pixels:
    """Scaled to fit, with its border repeated. `sway`, from -1 to 1, moves and tilts it."""
    centre = np.array(pixels.shape[1::-1]) / 2
    move = cv2.getRotationMatrix2D(tuple(centre), 15 * sway, zoom * min(size / centre) / 2)
    move[:, 2] += np.array(size) * (0.5 + 0.2 * sway, 0.5) - centre
    return cv2.warpAffine(pixels, move, size, borderMode=cv2.BORDER_REPLICATE)


def _scenes(
    first: Model, clips: Mapping[str, list[Pixels]]
) -> Iterator[tuple[str, Model, int, list[Pixels]]]:
    """Each with a model of its own person, and the number of faces to read."""
    for name, clip in clips.items():
        has_face = any(map(Tracker().track, clip))
        model = Model(first.bank, _profile(first.bank, clip, 30)) if has_face else first
        for size in _VGA, _HD:
            yield f"{name}, {size[0]}x{size[1]}", model, 1, [_framed(p, size) for p in clip]
    clip, random = next(iter(clips.values())), np.random.default_rng(0)
    close = [_framed(pixels, _HD, 1.8, np.sin(n / 5)) for n, pixels in enumerate(clip)]
    yield "The first, close and swaying", first, 1, close
    four = [np.tile(_framed(pixels, (320, 240), 2), (2, 2, 1)) for pixels in clip]
    yield "The first, four times", first, 4, four
    room = clutter((480, 640, 3), random)
    for name, step in {"still": 0, "moving": 4}.items():
        moves = (np.roll(room, step * number, axis=1) for number in range(_FRAMES))
        yield f"No face, {name}", first, 1, [add_noise(pixels, 2, random) for pixels in moves]


def _report_frames(
    report: Report, first: Model, clips: Mapping[str, list[Pixels]], peer: Path | None
) -> None:
    rows = []
    for name, model, faces, pictures in _scenes(first, clips):
        runners: dict[str, Callable] = {"GPDE": _analyser(model, "one" if faces == 1 else "all")}
        runners |= {"Peer": landmarker(peer, faces)} if peer else {}
        times, row = _race(runners, pictures), {"Input": name}
        row |= {f"{runner}, ms": f"{wall:.2f}" for runner, (wall, _) in times.items()}
        if peer:
            wall, cpu = np.divide(times["Peer"], times["GPDE"])
            row |= {"Times as fast": f"{wall:.2f}", "In CPU time": f"{cpu:.2f}"}
            found = [len(runners["Peer"](pixels).face_landmarks) for pixels in pictures[::-1]]
            row["Faces that the peer found"] = f"{np.mean(found):.1f}"
        rows.append(row)
    report.table("speed-frames", "Pixels to fused result, with a profile of 30 frames", rows)


def _report_stages(report: Report, model: Model, pictures: Sequence[Pixels]) -> None:
    faces = [face for face in map(Tracker().track, pictures) if face]
    described = [(face, model.bank.features(face)) for face in faces]
    times = _race({"Tracking": Tracker().track}, pictures)
    times |= _race({"Features": model.bank.features}, faces)
    times |= _race({"Experts and fusion": lambda seen: model.read(*seen)}, described)
    rows = [{"Stage": name, "ms": f"{wall:.2f}"} for name, (wall, _) in times.items()]
    report.table("speed-stages", "Each stage alone", rows)


def _report_models(report: Report, bank: Bank, pictures: Sequence[Pixels]) -> None:
    count = len(bank.experts)
    tenfold = replace(
        bank,
        experts=bank.experts * 10,
        source_expert=np.concatenate([bank.source_expert + copy * count for copy in range(10)]),
        source_features=np.tile(bank.source_features, (10, 1)),
        source_residuals=np.tile(bank.source_residuals, (10, 1)),
    )
    rows = []
    for used, frames in ((bank, 0), (bank, 30), (bank, 500), (tenfold, 30)):
        seconds = []
        for _ in range(3):
            profile = _profile(bank, pictures, frames)  # anew, as a face's features are remembered
            start, model = time.perf_counter(), Model(used, profile)
            seconds.append(time.perf_counter() - start)
        wall, _ = _race({"": _analyser(model)}, pictures)[""]
        fit = {"Fit, s": f"{np.median(seconds):.3f}", "A frame, ms": f"{wall:.2f}"}
        rows.append({"Experts": len(used.experts), "Profile frames": frames, **fit})
    report.table("speed-models", "Larger profiles and banks", rows)


def _report_experts(report: Report, bank: Bank) -> None:
    """With no unknown labels, which scikit-learn could only take one output at a time."""
    kernel = bank.kernel
    *sources, last = (Domain(x, np.nan_to_num(y)) for x, y in bank.sources[0])
    target, inputs = Domain(last.x[:30], last.y[:30]), list(sources[0].x[:20, None] + 0.02)
    ours = adapt(kernel, sources, target, dtype=np.float32)
    fixed = ConstantKernel(kernel.signal**2) * RBF(kernel.length)
    domains = [tuple(map(np.vstack, zip(source, target, strict=True))) for source in sources]
    gps = [
        GaussianProcessRegressor(fixed, alpha=kernel.noise**2, optimizer=None).fit(*domain)
        for domain in (*domains, target)
    ]

    def loop(x: Floats) -> Floats:
        means, deviations = np.hstack([gp.predict(x, return_std=True) for gp in gps])
        return fuse(means, deviations[:, 0] ** 2, np.full(len(gps), 1 / len(gps))).mean

    times = _race({"ours": ours.predict, "loop": loop}, inputs)
    gap = max(np.abs(ours.predict(x).mean - loop(x)).max() for x in inputs)
    report.note(
        f"{len(gps)} experts and their fusion: {times['ours'][0]:.2f} ms, against "
        f"{times['loop'][0]:.1f} ms for a loop over scikit-learn GPs: "
        f"{times['loop'][0] / times['ours'][0]:.0f} times as fast. Largest difference: {gap:.0e}."
    )
