"""Long work on every core, behind a progress bar."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from joblib import Parallel, delayed
from rich.console import Console
from rich.progress import Progress, track

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

_WORTH_PROCESSES = 30  # jobs; starting the processes takes about a second


def with_progress(jobs: Sequence[Job], title: str) -> Iterator[Job]:
    yield from track(jobs, title, console=Console(stderr=True))


def in_parallel(
    work: Callable[[Job], Outcome], jobs: Sequence[Job], title: str
) -> Iterator[Outcome]:
    """The outcomes, in the order of the jobs."""
    parallel = Parallel(-1 if len(jobs) >= _WORTH_PROCESSES else 1, return_as="generator")
    outcomes = parallel(delayed(work)(job) for job in jobs)
    for _, outcome in zip(with_progress(jobs, title), outcomes, strict=True):
        yield outcome


@contextmanager
def stages(title: str, count: int) -> Iterator[Callable[[], None]]:
    """A bar, and the function to call after each stage."""
    with Progress(console=Console(stderr=True)) as progress:
        task = progress.add_task(title, total=count)
        yield lambda: progress.advance(task)
