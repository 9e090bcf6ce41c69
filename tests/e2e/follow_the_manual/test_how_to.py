"""Every page of docs/how-to runs, as one script, in an empty folder beside a new daemon.

    ```sh ... ```            is run; `text`, `console` and other blocks are not
    ```toml [[rule]] ... ``` is added to the daemon's config, which must accept it
    <!-- test: COMMANDS -->  is run unseen: what the page takes for granted, or a check
    <!-- daemon: NAME -->    starts another daemon, whose address is then in $NAME

$MORTISE_ROOT is the checkout and $MORTISE_BIN the built programs. `fails N COMMAND...` checks an
exit code. Background jobs are stopped at the end.
"""

import re

import pytest

from harness import programs

PAGES = sorted((programs.ROOT / "docs/how-to").glob("*.md"))
PRELUDE = """
fails() { local wanted=$1 got=0; shift; "$@" || got=$?; test "$got" = "$wanted"; }
trap 'kill $(jobs -p) 2> /dev/null || true; wait' EXIT
"""


@pytest.mark.parametrize("page", PAGES, ids=[page.stem for page in PAGES])
def test_the_commands_run(page, daemon, new_daemon, run):
    text = page.read_text()
    steps = re.findall(r"```sh\n(.*?)```|<!-- test:(.*?)-->", text, re.DOTALL)
    assert any(shown for shown, _ in steps)

    if rules := re.findall(r"```toml\n(\[\[rule\]\].*?)```", text, re.DOTALL):
        daemon.configure("".join(rules))
        daemon.restart()
    others = {
        name: new_daemon().init().start().address
        for name in re.findall(r"<!-- daemon: (\w+) -->", text)
    }
    script = PRELUDE + "\n".join(shown or unseen for shown, unseen in steps)
    run(script, MORTISE_ROOT=programs.ROOT, MORTISE_BIN=programs.BIN, **others)
