"""Checks that a program under `gpu-memprof run` ends as it would by itself."""

import signal
import subprocess
from subprocess import PIPE

RUN = ["gpu-memprof", "run", "-o", "run.prof", "--"]

done = subprocess.run([*RUN, "sh", "-c", 'read x; echo "$x $1"; exit 7', "sh", "--help"],
                      input="hello\n", capture_output=True, text=True)
assert (done.returncode, done.stdout) == (7, "hello --help\n"), done
assert "gpu-memprof: next: gpu-memprof report run.prof" in done.stderr, done
assert all(line.startswith("gpu-memprof: ") for line in done.stderr.splitlines()), done

assert subprocess.run([*RUN, "sh", "-c", "kill -TERM $$"]).returncode == -signal.SIGTERM
assert subprocess.run([*RUN, "sh", "-c", "kill -KILL $$"]).returncode == -signal.SIGKILL

script = "trap 'exit 5' TERM; echo ready; read x"
with subprocess.Popen([*RUN, "sh", "-c", script], stdin=PIPE, stdout=PIPE) as running:
    assert running.stdout and running.stdout.readline() == b"ready\n"
    running.terminate()
    assert running.wait(30) == 5

done = subprocess.run([*RUN, "./missing"], capture_output=True, text=True)
assert done.returncode == 127 and "check the program's path" in done.stderr, done
assert subprocess.run([*RUN, "/dev/null"]).returncode == 126
