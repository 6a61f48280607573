import re
from pathlib import Path

import nbformat
import pytest
import torch

from attnbook.exercises import _EXERCISES, check

CHAPTERS = sorted((Path(__file__).parents[2] / "book").glob("[0-9]*.ipynb"))
SOLUTION = re.compile(r"<summary>Solution</summary>.*?```python\n(.*?)```", re.DOTALL)


def cells(path, kind):
    return [c.source for c in nbformat.read(path, as_version=4).cells if c.cell_type == kind]


def define(code):
    name, scope = re.search(r"^def (\w+)", code, re.MULTILINE)[1], {"torch": torch, "check": check}
    exec(code, scope)
    return scope[name]


def named(name, function):
    def answer(*arguments):
        return function(*arguments)

    answer.__name__ = name
    return answer


STUBS = [define(c) for path in CHAPTERS for c in cells(path, "code") if "\ncheck(" in c]
SOLUTIONS = [
    define(code)
    for path in CHAPTERS
    for c in cells(path, "markdown")
    for code in SOLUTION.findall(c)
]
MISTAKES = [(name, advice) for name, exercise in _EXERCISES.items() for advice in exercise.mistakes]


def test_every_check_has_one_stub_and_one_printed_solution():
    assert sorted(f.__name__ for f in STUBS) == sorted(_EXERCISES)
    assert [f.__name__ for f in SOLUTIONS] == [f.__name__ for f in STUBS]


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_a_chapter_has_three_to_five_exercises_with_hints_and_solutions(path):
    text = "\n".join(cells(path, "markdown"))
    count = len(re.findall(r"^### Exercise", text, re.MULTILINE))
    assert 3 <= count <= 5
    assert text.count("<summary>Hint") == text.count("<summary>Solution") == count


@pytest.mark.parametrize("solution", SOLUTIONS, ids=lambda f: f.__name__)
def test_a_printed_solution_passes(solution):
    assert repr(check(solution)) == "✓ Correct."


@pytest.mark.parametrize("stub", STUBS, ids=lambda f: f.__name__)
def test_a_stub_is_reported_as_unsolved_without_raising(stub):
    verdict = check(stub)
    assert not verdict
    assert verdict.message.startswith("Not solved yet")


@pytest.mark.parametrize(("name", "advice"), MISTAKES)
def test_a_known_mistake_fails_and_gets_its_own_advice(name, advice):
    verdict = check(named(name, _EXERCISES[name].mistakes[advice]))
    assert not verdict
    assert verdict.message == f"✗ {advice}"


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda H, w, mask: torch.softmax(torch.einsum("btd,d->bt", H.tanh(), w), 0), "the batch"),
        (lambda H, w, mask: w @ H, "raised RuntimeError"),
        (lambda H, w, mask: H, "should give shape [3, 5], not [3, 5, 6]"),
        (lambda H, w, mask: mask / mask.sum(1, keepdim=True), "the value at [0, 0] is 0.25"),
        (lambda H, w, mask: mask / 0, "NaN"),
        (lambda H, w, mask: "weights", "not this str"),
    ],
)
def test_other_wrong_answers_are_described(answer, words):
    assert words in check(named("attention_weights", answer)).message


def test_an_answer_cannot_pass_by_changing_its_arguments():
    assert not check(named("masked_mean", lambda x, mask: x.zero_().mean(1)))


def test_checking_leaves_the_random_state_alone():
    state = torch.get_rng_state()
    check(SOLUTIONS[0])
    assert torch.equal(torch.get_rng_state(), state)


def test_an_unknown_name_is_refused_with_the_known_ones():
    with pytest.raises(ValueError, match="masked_mean"):
        check(len)
