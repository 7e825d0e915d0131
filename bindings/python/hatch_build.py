"""Puts the native library into the wheel, and compiles the extension module."""

import os
import shlex
import subprocess
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class NativeLibrary(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        here = Path(self.root)
        folder = subprocess.check_output([here.parent / "library.sh"], text=True).removesuffix("\n")
        self._scratch = TemporaryDirectory()
        library, module = f"{folder}/libframelet.so", f"{self._scratch.name}/_calls.abi3.so"
        compiler = shlex.split(os.environ.get("CC", "cc"))
        flags = ["-O2", "-Wall", "-shared", "-fPIC", "-s", "-Wl,-rpath,$ORIGIN"]
        headers = [f"-I{sysconfig.get_path('include')}", f"-I{here.parents[1]}/include"]
        source = f"{here}/src/framelet/_calls.c"
        subprocess.check_call([*compiler, *flags, *headers, source, library, "-o", module])

        build_data["force_include"][library] = "framelet/libframelet.so.1"
        build_data["force_include"][module] = "framelet/_calls.abi3.so"
        build_data["pure_python"] = False
        build_data["tag"] = f"cp310-abi3-{sysconfig.get_platform().replace('-', '_')}"
