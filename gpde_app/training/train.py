"""From labelled frames of many people to a bank."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gpde_app.arrays import Floats, Integers
from gpde_app.errors import GpdeError
from gpde_app.maths.gp import Domain, Kernel, fit_kernel, has_both_signs
from gpde_app.model.bank import MAX_EXPERTS, Bank
from gpde_app.model.features import Recipe
from gpde_app.model.labels import EXPRESSION_COLUMNS, HEADS, NEUTRAL, signs
from gpde_app.result import OTHERS
from gpde_app.training.corpus import Example
from gpde_app.training.jobs import stages
from gpde_app.training.movements import learn_displacements
from gpde_app.training.prior import Rows, learn_prior, left_out_priors
from gpde_app.training.sampling import in_turns
from gpde_app.training.slopes import learn_slopes
from gpde_app.training.space import learn_features, learn_focus, reference_face
from gpde_app.training.variants import Variants, load_variants

MAX_FRAMES = 12_000  # of more, each person's most varied are used
_OWN_EXPERT_FROM = 10  # frames
_EXPERT_ROWS = 40
_CLIP_TRUST = 0.7  # the chance that an undecided frame shows what its clip was meant to


def train_bank(examples: Sequence[Example], recipe: Recipe = Recipe.DEFAULT) -> Bank:
    examples = _usable(examples)
    variants = load_variants(examples)
    names = list(dict.fromkeys(example.subject for example in examples))
    people = np.array([names.index(example.subject) for example in examples])
    still = np.bincount(people)[people] < _OWN_EXPERT_FROM
    y = np.array([signs(example.row.expression, example.row.aus) for example in examples])
    of = variants.example

    with stages("Training", 4) as advance:
        reference = _reference(examples, variants)
        texture = [variants.eyes, variants.mouth]
        features, x = learn_features(recipe, reference, variants.points, texture)
        advance()
        mirrored = variants.number % 2 == 1
        rows = Rows(x, _with_clip_emotions(y, examples)[of], people[of], mirrored, still[of])
        pooled = learn_prior(rows)
        advance()
        priors = left_out_priors(rows)
        advance()

        owners = [OTHERS if few else e.subject for e, few in zip(examples, still, strict=True)]
        experts = tuple(sorted(set(owners), key=lambda name: (name == OTHERS, len(name), name)))
        expert_of = np.array([experts.index(owner) for owner in owners])
        kept = _most_varied(y, expert_of, _EXPERT_ROWS)
        row_of = np.flatnonzero(variants.number == 0)[np.argsort(of[variants.number == 0])]
        clean = variants.number < 2
        sides = (2 * rows.person + mirrored)[clean]
        bank = Bank(
            features=features,
            pooled=pooled,
            focus=learn_focus(x, 2 * of + mirrored, 2 * rows.person + mirrored),
            kernels=(),
            slopes=np.ones((len(HEADS), 2)),
            experts=experts,
            source_expert=expert_of[kept],
            source_features=x[row_of[kept]],
            source_labels=y[kept],
            source_priors=priors[row_of[kept]],
            displacements=learn_displacements(
                variants.points[clean], y[of][clean], sides, reference
            ),
            learnt=has_both_signs(y),
        )
        bank = replace(bank, kernels=[_source_kernel(bank.sources(head)) for head in HEADS])
        clips = np.unique([str(example.row.file) for example in examples], return_inverse=True)[1]
        slopes = learn_slopes(bank, Domain(x[row_of], y), priors[row_of], people, clips)
        bank = replace(bank, slopes=slopes)
        advance()
    return bank


def _source_kernel(sources: Sequence[Domain]) -> Kernel:
    """By Eq. 11, above a floor.

    Sources that the pooled mean explains well would leave no signal for a profile to teach
    with, and no noise for a user's wrong labels or another day's light.
    """
    floor = Kernel(length=0.3, signal=0.35, noise=0.2)
    return fit_kernel(sources, Kernel(length=1, signal=0.5, noise=0.3), floor=floor)


def _usable(examples: Sequence[Example]) -> list[Example]:
    usable = [e for e in examples if e.sample and (e.row.expression or e.row.aus)]
    counts = Counter(example.subject for example in usable)
    if not 2 <= len(counts) < MAX_EXPERTS:
        raise GpdeError(
            f"A bank needs labelled faces of 2 to {MAX_EXPERTS - 1} people, and these are of "
            f"{len(counts)}. Check the column subject. For one person, use `gpde calibrate`."
        )
    if len(usable) <= MAX_FRAMES:
        return usable
    y = np.array([signs(example.row.expression, example.row.aus) for example in usable])
    people = np.unique([example.subject for example in usable], return_inverse=True)[1]
    return [usable[i] for i in _most_varied(y, people, MAX_FRAMES // len(counts))]


def _most_varied(y: Floats, groups: Integers, most: int) -> Integers:
    """Up to `most` rows of each group, taking each combination of labels in turn."""
    chosen = []
    for group in np.unique(groups):
        rows = np.flatnonzero(groups == group)
        chosen.append(rows[in_turns([present.tobytes() for present in y[rows] > 0])[:most]])
    return np.sort(np.concatenate(chosen))


def _reference(examples: Sequence[Example], variants: Variants) -> Floats:
    """From the level, neutral faces and their mirror images, or from all if there are none."""
    level = np.array([
        bool(e.sample and e.row.expression == "neutral" and np.abs(e.sample.face.pose).max() < 10)
        for e in examples
    ])  # fmt: skip
    rows = (level if level.any() else ~level)[variants.example] & (variants.number < 2)
    return reference_face(variants.points[rows])


def _with_clip_emotions(y: Floats, examples: Sequence[Example]) -> Floats:
    """Undecided expressions after a clip's first frame, as a mix of its emotion and neutral."""
    y = y.copy()
    for labels, example in zip(y, examples, strict=True):
        if np.isnan(labels[NEUTRAL]) and example.clip_emotion and example.row.frame > 1:
            mix = _CLIP_TRUST * signs(example.clip_emotion, {})
            mix += (1 - _CLIP_TRUST) * signs("neutral", {})
            labels[EXPRESSION_COLUMNS] = mix[EXPRESSION_COLUMNS]
    return y
