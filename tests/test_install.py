"""Each way to adopt topsel runs a detection outside the checkout. They build the committed tree,
without CUDA to save time."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
BOXES = "30 30 70 70\n190 50 210 110\n"
CLEAN = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "LD_LIBRARY_PATH")} | {
    "TOPSEL_DEVICE": "opencl:0"
}


def shell(command, folder, **environment):
    result = subprocess.run(
        ["bash", "-ec", command],
        cwd=folder,
        capture_output=True,
        text=True,
        env=CLEAN | environment,
    )
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    shell('git clone -q "$ROOT" topsel', folder, ROOT=str(ROOT))
    return folder / "topsel"


@pytest.fixture(scope="module")
def prefix(clone, tmp_path_factory):
    """Installed in one place and then moved, as packagers do."""
    folder = tmp_path_factory.mktemp("install")
    setup = 'meson setup build "$SOURCE" --prefix "$PWD/first" --libdir lib -Dcuda=disabled'
    shell(
        f"{setup} -Dwerror=true; meson install -C build; rm -r build; mv first moved",
        folder,
        SOURCE=str(clone),
    )
    return folder / "moved"


def test_c_through_pkg_config(prefix, tmp_path):
    shutil.copy(ROOT / "examples/detect.c", tmp_path)
    flags = "$(pkg-config --define-prefix --cflags --libs topsel)"
    paths = {
        "PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig"),
        "LD_LIBRARY_PATH": str(prefix / "lib"),
    }
    assert (
        shell(
            f"cc -std=c11 -Wall -Wextra -Wpedantic -Werror detect.c {flags}; ./a.out",
            tmp_path,
            **paths,
        )
        == BOXES
    )


def test_cpp_through_cmake(prefix, tmp_path):
    headers = "".join(f"#include <topsel/topsel_{api}.h>\n" for api in ("cuda", "opencl"))
    (tmp_path / "detect.cpp").write_text(headers + (ROOT / "examples/detect.c").read_text())
    (tmp_path / "CMakeLists.txt").write_text(
        """cmake_minimum_required(VERSION 3.16)
project(user CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)
find_package(topsel 0.1 REQUIRED)
add_executable(detect detect.cpp)
target_compile_options(detect PRIVATE -Wall -Wextra -Wpedantic -Werror)
target_link_libraries(detect topsel::topsel)
"""
    )
    shell("cmake -G Ninja -B build; cmake --build build", tmp_path, CMAKE_PREFIX_PATH=str(prefix))
    assert shell("build/detect", tmp_path) == BOXES


def test_the_installed_tool_finds_its_library(prefix):
    assert "yolov8" in shell("bin/topsel presets", prefix)


def test_as_a_meson_subproject(clone, tmp_path):
    shutil.copytree(clone, tmp_path / "subprojects/topsel")
    shutil.copy(ROOT / "examples/detect.c", tmp_path)
    (tmp_path / "meson.build").write_text(
        "project('user', 'c')\n"
        "executable('detect', 'detect.c', dependencies: dependency('topsel'))\n"
    )
    shell(
        "meson setup build --force-fallback-for=topsel -Dtopsel:cuda=disabled; ninja -C build",
        tmp_path,
    )
    assert shell("build/detect", tmp_path) == BOXES


def assert_pip_installs(what, folder, **environment):
    shutil.copy(ROOT / "examples/detect.py", folder)
    shell(
        f'"$PYTHON" -m venv fresh; fresh/bin/pip install -q {what}',
        folder,
        PYTHON=sys.executable,
        **environment,
    )
    assert "label 1 box [190.  50. 210. 110.]" in shell("fresh/bin/python detect.py", folder)
    assert list(folder.glob("fresh/lib/*/site-packages/topsel/py.typed"))


def test_pip_from_git(clone, tmp_path):
    assert_pip_installs(
        '--config-settings=setup-args=-Dcuda=disabled "git+file://$SOURCE"',
        tmp_path,
        SOURCE=str(clone),
    )


def test_a_wheel_built_from_the_sdist(clone, tmp_path):
    build = '"$PYTHON" -m build -Csetup-args=-Dcuda=disabled --outdir dist "$SOURCE"'
    shell(build, tmp_path, PYTHON=sys.executable, SOURCE=str(clone))
    assert_pip_installs("dist/*.whl", tmp_path)
