"""The build driver, on tiny books."""

import pytest

SHOW_ANSWER = "import attnbook; print(f'answer={attnbook.ANSWER}')"


def page_html(site, name):
    return (site / "book" / f"{name}.html").read_text(encoding="utf-8")


def test_a_build_does_only_the_work_that_a_change_calls_for(book):
    book.page("one", SHOW_ANSWER)
    assert "one.ipynb" in book.build()
    assert "answer=1" in page_html(book.site, "one")

    assert book.build().startswith("The book is at")

    book.page("one", SHOW_ANSWER, prose="# New words")
    assert "Running" not in book.build()
    assert "New words" in page_html(book.site, "one")

    book.write("attnbook/__init__.py", "ANSWER = 22\n")
    book.build()
    assert "answer=22" in page_html(book.site, "one")

    book.write("attnbook/__init__.py", "")
    assert "has no attribute 'ANSWER'" in book.build(fails=True)
    assert not book.site.exists()


def test_outputs_follow_data_and_scripts_unless_told_otherwise(book):
    book.page("one", SHOW_ANSWER)
    assert "answer=1" in book.build("--text")
    for name in ["data/results.csv", "attnbook/widgets/figure.js"]:
        book.write(name, "new")
        assert "Running" not in book.build("--text", "--reuse-outputs")
        assert "Running" in book.build("--text")

    book.page("one", "print(6 * 7)")
    assert "42" in book.build("--text", "--reuse-outputs")


def test_errors_warnings_and_stderr_each_fail_their_page(book):
    book.page("fine", "import os; assert not os.listdir()")
    book.page("raises", "1 / 0")
    book.page("warns", "import warnings; warnings.warn('too' + ' old', DeprecationWarning)")
    book.page("mutters", "import sys; print('ps' + 'st', file=sys.stderr)")
    report = book.build(fails=True)
    assert "fine.ipynb failed" not in report
    for name, sign in [("raises", "ZeroDivisionError"), ("warns", "too old"), ("mutters", "psst")]:
        assert f"{name}.ipynb failed" in report
        assert sign in report


def test_a_broken_link_fails_the_book(book):
    book.page("one", prose="# One\n\n[Nowhere](nowhere.ipynb)")
    assert "nowhere" in book.build(fails=True)


def test_a_draft_runs_the_named_pages_and_passes_over_unwritten_ones(book, tmp_path):
    book.page("unwritten").unlink()
    book.page("01-mine", SHOW_ANSWER, prose="# Mine\n\n[Later](unwritten.ipynb)")
    book.page("02-broken", "1 / 0")
    book.build("01", "--out", tmp_path)
    assert "answer=1" in page_html(tmp_path, "01-mine")
    assert (tmp_path / "book" / "02-broken.html").exists()
    assert not book.site.exists()


def test_a_draft_replaces_no_folder_but_a_built_book(book, tmp_path):
    book.page("one")
    (tmp_path / "thesis.tex").touch()
    assert "not a built book" in book.build("--out", tmp_path, fails=True)
    assert (tmp_path / "thesis.tex").exists()


@pytest.mark.parametrize("options", [[], ["--text"]])
def test_an_unknown_page_is_named(book, options):
    book.page("one")
    assert "'two'" in book.build("two", *options, fails=True)
