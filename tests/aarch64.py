"""Play the same games here and on an emulated aarch64 Linux, and compare the rows.

It needs Debian or Ubuntu with qemu-user. All that it fetches stays in the folder that it is given.
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
RUNS = [
    "optimal random memory:capacity=7,forget=0.05,slip=0.1",
    "recent noting memory:capacity=9 --pairs 36 --match rank --no-extra-turn",
]


def call(*command, **options):
    subprocess.run(list(map(str, command)), check=True, **options)


def fetch(folder):
    """Debian's arm64 Python, by an apt with a state of its own; and the wheels."""
    for name in "lists/partial", "archives/partial":
        (folder / name).mkdir(parents=True, exist_ok=True)
    (folder / "status").touch()
    settings = {"APT::Architecture": "arm64", "APT::Architectures": "arm64", "Dir::Cache": folder}
    settings |= {"Dir::State::lists": folder / "lists", "Dir::State::status": folder / "status"}
    apt = ["apt-get", "-qq", *(f"-o{key}={value}" for key, value in settings.items())]
    call(*apt, "update")
    call(
        *apt, "install", "--download-only", "--no-install-recommends", "-y", "python3", "libstdc++6"
    )
    for package in (folder / "archives").glob("*.deb"):
        call("dpkg", "-x", package, folder / "root")
    version = (folder / "root/usr/bin/python3").resolve().name.removeprefix("python")
    platforms = [f"--platform=manylinux_2_{minor}_aarch64" for minor in (17, 24, 26, 27, 28, 34)]
    wheels = ["--only-binary=:all:", f"--python-version={version}", "--target", folder / "wheels"]
    call(sys.executable, "-m", "pip", "install", "-q", *platforms, *wheels, ROOT)


def main(folder):
    if not (folder / "wheels").exists():
        fetch(folder)
    emulated = ["qemu-aarch64", "-L", folder / "root", folder / "root/usr/bin/python3"]
    there = {"PYTHONPATH": f"{ROOT}:{folder / 'wheels'}", "BENCH_CACHE": str(folder / "cache")}
    for run in RUNS:
        command = ["-m", "bench", "run", *run.split(), "--games", 2000, "--seed", 1, "--out", "-"]
        command += ["--load", ROOT / "tests/speed/strategies_measured.py"]
        for python, variables, name in ([sys.executable], {}, "here"), (emulated, there, "there"):
            with (folder / name).open("wb") as rows:
                call(*python, *command, env=os.environ | variables, stdout=rows)
        if (folder / "here").read_bytes() != (folder / "there").read_bytes():
            sys.exit(f"The rows differ for: {run}")
        print(f"The rows are the same for: {run}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
