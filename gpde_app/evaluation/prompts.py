"""What a calibration gains when its frames carry only the labels that a prompt implies."""

from dataclasses import replace

from gpde_app.calibration.prompts import PROMPTS, Prompt
from gpde_app.profile import Profile, Sample


def matching_prompt(sample: Sample) -> Prompt | None:
    """The prompt that would have asked for this face.

    That is one for its expression or, if it has none, one for AUs that it shows.
    """
    fitting = [
        prompt
        for prompt in PROMPTS
        if prompt.expression == sample.expression
        and (prompt.expression or all(map(sample.labels.get, prompt.movements)))
    ]
    return min(fitting, key=lambda prompt: len(_contradictions(prompt, sample)), default=None)


def as_prompted(profile: Profile, mistakes: bool = True) -> Profile:
    """Each frame with its prompt's labels, even where the face did otherwise, unless not
    `mistakes`. A frame that no prompt asks for is dropped."""
    samples = []
    for sample in profile.samples:
        if prompt := matching_prompt(sample):
            wrong = set() if mistakes else _contradictions(prompt, sample)
            labels = {au: present for au, present in prompt.labels.items() if au not in wrong}
            samples.append(replace(sample, expression=prompt.expression, labels=labels))
    return Profile(tuple(samples))


def _contradictions(prompt: Prompt, sample: Sample) -> set[str]:
    return {au for au, present in prompt.labels.items() if sample.labels.get(au) == (not present)}
