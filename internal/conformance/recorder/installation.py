"""An installation of Open MPI, and how to keep its jobs on this machine."""

import os
import subprocess
from pathlib import Path

from vocabulary import LIBRARY_5

HERE = Path(__file__).resolve().parent

# mpirun listens on every interface, so each job gets a network that has only loopback.
PRIVATE_NETWORK = [
    *"unshare --map-root-user --net sh -c".split(),
    'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"',
    "-",
]
SHARING_CORES = "--oversubscribe --bind-to none --mca mpi_yield_when_idle 1".split()


class Installation:
    """Open MPI 4.1 or 5.0 in a folder, or else the system's."""

    def __init__(self, prefix: Path | None) -> None:
        self.bin, self.environment = Path(), dict(os.environ)
        if prefix:
            self.bin = prefix.resolve() / "bin"
            self.environment["LD_LIBRARY_PATH"] = str(prefix.resolve() / "lib")
        banner = subprocess.check_output([self.bin / "mpirun", "--version"], env=self.environment)
        version = banner.decode().splitlines()[0].split()[-1]
        self.is_5 = version.startswith("5.0.")
        self.library = LIBRARY_5 if self.is_5 else f"openmpi-{version}"

    def build_recorder(self, binary: Path) -> None:
        # Any 4.1 is built with the system's mpicc, whose internal headers most builds leave out.
        mpicc = self.bin / "mpicc" if self.is_5 else Path("mpicc")
        subprocess.run(
            [mpicc, "-O2", HERE / "recorder.c", "-o", binary, "-lopen-pal", "-lz"],
            env={"OMPI_CC": "cc", **os.environ},
            check=True,
        )

    def mpirun(self, job: Path) -> list[str]:
        """The start of a command line. The ranks talk through shared memory in the job's folder."""
        transport = "sm" if self.is_5 else "vader"
        return [
            *PRIVATE_NETWORK, str(self.bin / "mpirun"), "--allow-run-as-root", *SHARING_CORES,
            "--mca", "pml", "ob1", "--mca", "btl", f"self,{transport}",
            "--mca", f"btl_{transport}_backing_directory", str(job),
            *([] if self.is_5 else ["--mca", "oob_tcp_if_include", "lo"]),
        ]  # fmt: skip


def why_no_private_network() -> str:
    """Empty if this machine lets a job have a network of its own."""
    try:
        trial = subprocess.run([*PRIVATE_NETWORK, "true"], capture_output=True, check=False)
    except OSError as error:
        return str(error)
    return trial.stderr.decode().strip() or "unshare failed" if trial.returncode else ""
