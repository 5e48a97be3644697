"""A second Python process that compiles kernels, and leaves them in Numba's cache on disk.

A thread would not do: the compiler holds the GIL, so it would stall the other threads.
"""

import os
import pickle
import subprocess
import sys
from threading import Thread

from .jit import Kernel, Signature


class CompilerProcess:
    """Starts to compile some kernels. Raises OSError if it can't.

    The process ends when its standard input closes, so it never outlives this one.
    """

    def __init__(self, signatures: dict[Kernel, Signature]) -> None:
        folder = next(iter(signatures)).cache_folder
        if folder is None:
            raise OSError("There is no writable folder for the kernels.")
        if not sys.executable or getattr(sys, "frozen", False):
            raise OSError("There is no Python interpreter to start.")
        code = f"from {__name__} import main; main()"
        settings = {
            "NUMBA_CACHE_DIR": folder,
            "PYTHONPATH": os.pathsep.join(map(str, sys.path)),
        }
        self._process = subprocess.Popen(
            # With -P, it imports only from where this process does.
            [sys.executable, "-P", "-c", code, pickle.dumps(signatures).hex()],
            env=os.environ | settings,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,  # A Ctrl+C that we survive is not to end it.
        )

    def is_running(self) -> bool:
        return self._process.poll() is None

    def wait(self) -> None:
        self._process.wait()

    def stop(self) -> None:
        """End the process. Numba writes its files whole, so the cache stays valid."""
        self._process.kill()
        self._process.wait()
        self._close_input()

    def disown(self) -> None:
        """Leave the process to our parent, after a fork."""
        self._close_input()
        self._process.returncode = 0  # Or Popen would warn that it is still running.

    def _close_input(self) -> None:
        assert self._process.stdin is not None
        self._process.stdin.close()


def main() -> None:
    """Compile the kernels that the argument names. This runs in the second process."""
    # On Windows, a thread that waits on standard input itself can hang an import.
    pipe = os.dup(sys.stdin.fileno())
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    Thread(target=_exit_when_closed, args=[pipe], daemon=True).start()
    for kernel, signature in pickle.loads(bytes.fromhex(sys.argv[1])).items():
        kernel.dispatcher.compile(signature)


def _exit_when_closed(pipe: int) -> None:
    os.read(pipe, 1)
    os._exit(1)
