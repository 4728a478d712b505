"""Puts the data that colcon installs under share/ into the wheel. The rest is in pyproject.toml."""

from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

FOLDERS = ("action", "assets", "config", "launch", "msg", "sim_worlds", "srv", "standalone")
FILES = ("CMakeLists.txt", "package.xml")


class BuildWithShare(build_py):
    def run(self) -> None:
        super().run()
        share = Path(self.build_lib, "rtp_ros", "share")
        for folder in FOLDERS:
            self.copy_tree(folder, str(share / folder))
        for file in FILES:
            self.copy_file(file, str(share / file))


setup(cmdclass={"build_py": BuildWithShare})
