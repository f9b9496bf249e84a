"""Gives a lit suite MemProf's substitutions, for gpu-memprof. In the suite's lit.cfg.py:

    lit_config.load_config(config, "PREFIX/share/gpu-memprof/lit_substitutions.py")

With `config.as_memprof = True` before that line, or `lit --param as_memprof=1`, programs write
MemProf's files and no others.
"""

import os
from pathlib import Path

import lit.util

config = globals()["config"]
config.available_features.add("gpu-memprof")
config.environment["PATH"] = os.pathsep.join(
    [str(Path(__file__).resolve().parents[2] / "bin"), config.environment["PATH"]]
)
as_memprof = globals()["lit_config"].params.get("as_memprof", getattr(config, "as_memprof", False))
if as_memprof == "" or lit.util.pythonize_bool(as_memprof):  # "" is a bare --param as_memprof.
    earlier = config.environment.get("GPU_MEMPROF_OPTIONS", "")
    config.environment["GPU_MEMPROF_OPTIONS"] = f"as_memprof=1:{earlier}"
# First, since a suite's own %clang is a prefix of these.
config.substitutions[:0] = [
    ("%clangxx_memprof", "gpu-memprof-clang++ -fgpu-memprof -g"),
    ("%clang_memprof", "gpu-memprof-clang -fgpu-memprof -g"),
    ("%hip_memprof", "gpu-memprof-clang++ -fgpu-memprof -fgpu-memprof-device=cpu -g"),
    ("%env_memprof_opts=", "env MEMPROF_OPTIONS="),
]
if "%run" not in dict(config.substitutions):
    config.substitutions.append((r"%run\b", ""))
