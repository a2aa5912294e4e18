"""Runs and kills the examples that use MPI."""

import os
import re
import signal
import subprocess

from support import BIN

ENVIRONMENT = os.environ | {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_btl": "self,vader",
}


def command(program, ranks, *arguments):
    launcher = [os.environ["MPIEXEC"], "--oversubscribe", "-n", ranks]
    return list(map(str, [*launcher, BIN / program, *arguments]))


def run(*job):
    return subprocess.check_output(command(*job), env=ENVIRONMENT, text=True)


def kill_after_ten_iterations(*job):
    with subprocess.Popen(
        command(*job), env=ENVIRONMENT, stdout=subprocess.PIPE, text=True
    ) as launcher:
        assert any(line.startswith("iteration 10 ") for line in launcher.stdout)
        for rank in subprocess.check_output(["pgrep", "-P", str(launcher.pid)]).split():
            os.kill(int(rank), signal.SIGKILL)
    assert launcher.returncode != 0


def losses(output):
    return [float(loss) for loss in re.findall(r"loss (\S+)", output)]
