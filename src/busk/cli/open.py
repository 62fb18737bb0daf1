"""`busk open`."""

import gc
import shutil
import sys
import threading
import webbrowser
from contextlib import closing, suppress
from pathlib import Path

from busk.api.opening.sniffing import is_link
from busk.cli.live import telling_of_compiling
from busk.core.disk import is_file, is_there
from busk.core.drafts import working_folder
from busk.core.errors import BuskError
from busk.web.app import shelves
from busk.web.app.folder import Folder, usual_folder
from busk.web.app.kits import starter
from busk.web.app.opening import Opened, Opener, Wanted
from busk.web.app.server import HOST, USUAL_PORT, serve
from busk.web.local import listen

_WAKE_S = 0.5  # on Windows, Ctrl-C does not end an endless wait


def run(source: str | None, port: int | None, opens_browser: bool, library: str | None) -> None:
    gc.freeze()  # else a collection walks all that was imported, in the middle of an edit
    folder = Folder(Path(library) if library else usual_folder())
    with closing(listen(HOST, port, USUAL_PORT, what="The app", flag="--port")) as listener:
        opening = None if source is None else _open(source, folder)
        compiling = telling_of_compiling("Compiling for this machine, so the first sound takes a while.")
        with compiling, closing(serve(folder, listener, opening)) as server, suppress(KeyboardInterrupt):
            print(f"busk is at {server.url}", flush=True)
            print(f"Your patterns and kits are saved in {folder.root}. Ctrl-C stops it.", file=sys.stderr)
            if opens_browser:  # on a thread, since some systems wait for the browser to close
                threading.Thread(target=webbrowser.open, args=(server.url,), daemon=True).start()
            while not threading.Event().wait(_WAKE_S):
                pass


def _open(source: str, folder: Folder) -> Opened:
    """Now, so that a bad one is refused here. A file from elsewhere is copied into the library."""
    opener, path = Opener(folder, starter(next(iter(shelves.STARTERS)))), Path(source)
    if is_link(source):
        return opener.open(Wanted("text", source))
    if source in shelves.examples() and not is_there(path):
        return opener.open(Wanted("example", source))
    if is_file(path) and path.resolve().parent.parent == folder.root:
        return opener.open(Wanted("file", folder.name(path.resolve())))
    with working_folder(folder.root) as scratch:
        try:
            draft = Path(shutil.copyfile(path, Path(scratch) / "draft"))
        except OSError as error:
            raise BuskError(
                f"{source}: cannot be read ({error.strerror}). Check its name and folder."
            ) from None
        file, is_new = folder.adopt(draft, path.name)
        return opener.open(Wanted("upload" if is_new else "file", file))
