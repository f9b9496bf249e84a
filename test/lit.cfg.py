"""The test suite's lit configuration. Folders named Inputs hold what tests share."""

import glob
import os
import re

import lit.formats

config = globals()["config"]
config.name = "gpu-memprof"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".cpp", ".hip", ".cu", ".ll", ".test"]
config.excludes = ["Inputs", "bench", "examples"]
config.test_source_root = os.path.join(config.source_dir, "test")
config.test_exec_root = os.path.join(config.build_dir, "test")
config.available_features.update(["linux", "x86_64-target-arch", f"llvm-{config.llvm_major}"])
# Slow tests that do not depend on the LLVM version run with the newest only.
if config.llvm_major == 22:
    config.available_features.add("full-suite")
if not glob.glob("/dev/kfd") + glob.glob("/dev/nvidia[0-9]*"):
    config.available_features.add("no-gpu")

# A deadlock fails its test and does not hang the run. The slowest test takes about two minutes on
# an idle machine. `--timeout` sets another limit.
lit_config = globals()["lit_config"]
if not lit_config.maxIndividualTestTime:
    lit_config.maxIndividualTestTime = 900

bin_dir = os.path.join(config.build_dir, "bin")
lib_dir = os.path.join(config.build_dir, "lib", "gpu-memprof")
config.environment["PATH"] = os.pathsep.join([bin_dir, config.llvm_bin, os.environ["PATH"]])

# `ninja sanitized`, then `lit --param sanitized`, tests the tools under ASan and UBSan.
if "sanitized" in lit_config.params:
    config.available_features.add("sanitized")
    config.environment["G_SLICE"] = "always-malloc"
    config.environment["ASAN_OPTIONS"] = config.environment["UBSAN_OPTIONS"] = "exitcode=99"
    config.environment["PATH"] = f"{config.build_dir}/sanitized:{config.environment['PATH']}"

# `--param hip=DIR` tests with the HIP in DIR and not the system's; see tools/unpack-hip.
hip_root = os.path.abspath(globals()["lit_config"].params.get("hip", "/usr"))
with open(os.path.join(hip_root, "include", "hip", "hip_version.h")) as header:
    hip_major, hip_minor = re.findall(r"#define HIP_VERSION_M..OR (\d+)", header.read())
config.available_features.add(f"hip-{hip_major}")
if hip_root != "/usr":
    config.environment["ROCM_PATH"] = hip_root
    config.test_exec_root += f"-hip-{hip_major}.{hip_minor}"  # So that versions can run at once.

# `--param cuda=DIR` tests with the CUDA toolkit in DIR and not the system's; see tools/unpack-cuda.
cuda_root = os.path.abspath(lit_config.params.get("cuda", "/usr/local/cuda"))
cuda_major = 0
if os.path.exists(os.path.join(cuda_root, "include", "cuda.h")):
    with open(os.path.join(cuda_root, "include", "cuda.h")) as header:
        cuda_major = int(re.findall(r"#define CUDA_VERSION (\d+)", header.read())[0]) // 1000
if cuda_major == 12 or (cuda_major == 13 and config.llvm_major >= 22):
    config.available_features.update(["cuda-toolkit", f"cuda-{cuda_major}"])
elif "cuda" in lit_config.params:
    lit_config.fatal(f"{cuda_root} has no CUDA toolkit that clang {config.llvm_major} can use")
if "cuda" in lit_config.params:
    config.environment["CUDA_PATH"] = cuda_root
config.environment["PATH"] = f"{config.environment['PATH']}{os.pathsep}{cuda_root}/bin"
if "as-cuda" in lit_config.params:
    config.test_exec_root += f"-cuda-{cuda_major}"

# In order: a name comes before any that is a prefix of it.
config.substitutions += [
    # A C test of the runtime: every call stays a call, and check.h is at hand.
    ("%build_c", "%clang_memprof -fno-builtin -pthread -I%inputs"),
    # Builds the library of Inputs/fake_clock.h, and stands for its path.
    ("%fake_clock",
     "$(%clang_memprof -shared -fPIC %inputs/fake_clock.c -o %t.clock.so && echo %t.clock.so)"),
    ("%clangxx_memprof", "gpu-memprof-clang++ -fgpu-memprof -g"),
    ("%clang_memprof", "gpu-memprof-clang -fgpu-memprof -g"),
    ("%hip_memprof", "gpu-memprof-clang++ -fgpu-memprof -fgpu-memprof-device=cpu -g"),
    ("%cuda_cpu", "gpu-memprof-clang++ -fgpu-memprof-device=cpu --offload-arch=sm_80"),
    ("%cuda_root", cuda_root),
    ("%clangxx", os.path.join(config.llvm_bin, "clang++")),
    ("%clang", os.path.join(config.llvm_bin, "clang")),
    ("%env_memprof_opts=", "env MEMPROF_OPTIONS="),
    ("%run", ""),
    ("%hip_root", hip_root),
    ("%hip_version", f"{hip_major}.{hip_minor}"),
    ("%opt_memprof", f"opt -load-pass-plugin={lib_dir}/gpu-memprof-pass.so"),
    # Runs a program so that its profile is %t.prof.
    ("%profile", "env GPU_MEMPROF_OPTIONS=output=%t.prof"),
    # Checks profiles against the EXPECT comments of the test; see Inputs/expect.py.
    ("%expect", "%python %inputs/expect.py %s"),
    ("%python", "/usr/bin/python3"),
    ("%inputs", os.path.join(config.test_source_root, "Inputs")),
    ("%build_dir", config.build_dir),
    ("%source_dir", config.source_dir),
    ("%lib_dir", lib_dir),
]
config.recursiveExpansionLimit = 3
