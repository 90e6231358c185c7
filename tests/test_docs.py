"""The examples in the README and the manual run, and print what they show."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

import uiai as library
from uiai_properties import CLAIMS, CONJECTURES, PREMISES
from uiai_reports.pages.notes import NOTES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
LOOSE = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def marked(page):
    """A page whose examples need more than the tests' own packages names its markers."""
    names = re.findall(r"<!-- test marker: (\w+) -->", page.read_text())
    return pytest.param(
        page, marks=[getattr(pytest.mark, name) for name in names], id=str(page.relative_to(ROOT))
    )


@pytest.mark.parametrize("page", [marked(page) for page in PAGES])
def test_the_examples(page, uiai, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.M | re.S):
        if language == "python":
            exec(code, names)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(code, names, page.name, str(page), 0)
            assert not doctest.DocTestRunner(optionflags=LOOSE).run(test, clear_globs=False).failed
            names = test.globs
        elif language == "console":
            for command, shown in re.findall(r"^\$ uiai (.*)\n((?:[^$].*\n|\n)*)", code, re.M):
                result = uiai(*shlex.split(command))
                # How many instances are generated depends on the version of Hypothesis.
                shown = re.sub(r"(hold +)\d+ hold", r"\1... hold", shown)
                printed = result.out + result.err
                assert doctest.OutputChecker().check_output(shown, printed, LOOSE), printed
        elif language == "toml" and (named := re.match(r"# (\S+\.toml)\n", code)):
            Path(named[1]).write_text(code)
        elif language == "toml" and code.startswith("format"):
            assert library.loads(code).slots > 0


@each_page
def test_the_links(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        text = (page.parent / (target or page.name)).read_text()
        headings = re.findall(r"^#+ (.*)", text, re.M)
        assert anchor in [
            "",
            *(re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings),
        ]


def test_the_manual_has_every_name_and_note():
    def text(name):
        return " ".join((ROOT / f"docs/{name}.md").read_text().split())

    assert [name for name in (*CLAIMS, *PREMISES) if f"`{name}`" not in text("model")] == []
    assert [name for name in CONJECTURES if f"`{name}`" not in text("search")] == []
    assert [note.text for note in NOTES if note.text not in text("reports")] == []
