"""The standalone app's entry point. Where GPDE would start a Python, it starts this program."""

import multiprocessing
import os
import runpy
import sys

from gpde_app.cli import main

if __name__ == "__main__":
    multiprocessing.freeze_support()
    os.environ["JOBLIB_MULTIPROCESSING"] = "0"  # its workers need a real Python
    if sys.argv[1:3] == ["-m", "gpde_app.ui.probe"]:  # from `gpde bench`
        del sys.argv[:2]
        runpy.run_module(sys.argv[0], run_name="__main__")
    else:
        main()
