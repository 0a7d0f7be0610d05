"""The command line, which gets SIGKILL as it logs a line that matches $KILL_AT."""

import logging
import os
import re
import runpy
import signal


def kill_at_match(record):
    if re.search(os.environ["KILL_AT"], record.getMessage()):
        os.kill(os.getpid(), signal.SIGKILL)
    return record.levelno > logging.DEBUG


if __name__ == "__main__":
    logging.getLogger("stoker.cloud").setLevel(logging.DEBUG)
    for name in ("stoker.cloud", "stoker.service.runner"):
        logging.getLogger(name).addFilter(kill_at_match)
    runpy.run_module("stoker", run_name="__main__")
