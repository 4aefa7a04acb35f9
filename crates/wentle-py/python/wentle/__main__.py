"""The `wentle` command, which is also `python -m wentle`."""

import os
import signal
import sys
from typing import NoReturn

from . import _wentle
from ._science import installed_build


def main() -> NoReturn:
    # Start as the binary would: with Ctrl-C as it was inherited, and with no standard stream missing.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:
        pass
    os.close(spare)
    if science := installed_build():
        os.environ.setdefault("WENTLE_PYTHON", str(science))
    # Threads may be blocked reading the real input, and Python has nothing to tidy.
    os._exit(_wentle.main(["wentle", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
