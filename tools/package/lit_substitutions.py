"""Gives a lit suite MemProf's substitutions, for gpu-memprof. In the suite's lit.cfg.py:

    lit_config.load_config(config, "PREFIX/share/gpu-memprof/lit_substitutions.py")
"""

import os
from pathlib import Path

config = globals()["config"]
config.available_features.add("gpu-memprof")
config.environment["PATH"] = os.pathsep.join(
    [str(Path(__file__).resolve().parents[2] / "bin"), config.environment["PATH"]]
)
# First, since a suite's own %clang is a prefix of these.
config.substitutions[:0] = [
    ("%clangxx_memprof", "gpu-memprof-clang++ -fgpu-memprof -g"),
    ("%clang_memprof", "gpu-memprof-clang -fgpu-memprof -g"),
    ("%hip_memprof", "gpu-memprof-clang++ -fgpu-memprof -fgpu-memprof-device=cpu -g"),
    ("%env_memprof_opts=", "env MEMPROF_OPTIONS="),
]
if "%run" not in dict(config.substitutions):
    config.substitutions.append((r"%run\b", ""))
