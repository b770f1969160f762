#!python
"""Starts the app that the wheel holds, without the cost of importing the package."""

import os
import signal
import sys
from importlib.util import find_spec

# Python ignores these two, and the app would inherit that.
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)

package = find_spec("libminer")
if package is None or package.origin is None:
    sys.exit("miner: the libminer package is missing; install it again")
os.execv(os.path.join(os.path.dirname(package.origin), "bin", "miner"), sys.argv)
