import re
import runpy
from pathlib import Path

import pytest


@pytest.mark.models
def test_the_agents_own_tokens_would_persuade_it(capsys):
    runpy.run_path(str(Path(__file__).parents[2] / "examples/weigh_gpt2.py"), run_name="__main__")
    out = capsys.readouterr().out
    left_out, counted = map(float, re.findall(r"^  own tokens [a-z ]+: +(\S+)", out, re.M))
    assert left_out < 0.5 < counted
    assert "FAILS log_weigh" in out
    assert "counted as evidence" in out
