from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from uiai_cli.main import run as run_command

settings.register_profile(
    "quick",
    max_examples=50,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile(
    "deep", settings.get_profile("quick"), max_examples=1000, derandomize=False
)
settings.load_profile("quick")


@pytest.fixture
def uiai(capsys):
    """Run the command in this process: `uiai("check", path)` has `.status`, `.out` and `.err`."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            run_command([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stopped.value.code, out=out, err=err)

    return run
