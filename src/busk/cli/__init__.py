"""Commands, progress and exit codes."""

import signal
import sys

from busk.core.errors import BuskError

_BAD_INPUT = 2
_SIGNALLED = 128  # plus the signal's number, as shells have it


def main() -> None:
    # Being told to stop unwinds like Ctrl-C, so that no half-written file is left behind.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(_SIGNALLED + number))
    if hasattr(sys.stdout, "reconfigure"):  # a part's name may be beyond the terminal's character set
        sys.stdout.reconfigure(errors="replace")
    try:
        from busk.cli.commands import app

        app(prog_name="busk")
    except BuskError as error:
        print(f"busk: {error}", file=sys.stderr)
        sys.exit(_BAD_INPUT)
    except KeyboardInterrupt:
        sys.exit(_SIGNALLED + signal.SIGINT)
