"""Opening the user's browser at an address that holds a secret token."""

import atexit
import tempfile
import threading
import webbrowser
from html import escape
from pathlib import Path

KEPT_SECONDS = 60


def open_in_browser(address: str) -> None:
    """The browser is given a private file that leads there, since any user can read a command line.

    Jupyter keeps such a file in a hidden folder, which a browser installed as a snap may not read. So ours is in plain
    sight in the home folder, for a minute.
    """
    try:
        with tempfile.NamedTemporaryFile("w", dir=Path.home(), prefix="labkit-", suffix=".html", delete=False) as file:
            file.write(f'<meta http-equiv="refresh" content="0;url={escape(address)}">')
    except OSError:
        print("Open the address above in your browser.")
        return
    page = Path(file.name)
    atexit.register(page.unlink, missing_ok=True)
    threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()
    remover = threading.Timer(KEPT_SECONDS, page.unlink, kwargs={"missing_ok": True})
    remover.daemon = True
    remover.start()
