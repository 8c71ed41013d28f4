"""Written by hookvet and loaded through PYTHONPATH.

stripe-python honours HTTPS_PROXY but trusts only its own bundle of
certificates. This gives it hookvet's as soon as the app imports it.
"""

import importlib.machinery
import importlib.util
import os
import sys

_HERE = os.path.dirname(os.path.abspath(__file__))


class _StripeFinder:
    """Finds stripe the usual way, and sets its bundle once it has loaded."""

    def find_spec(self, name, path=None, target=None):
        if name != "stripe":
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, path)
        if spec is None or spec.loader is None:
            return None
        load = spec.loader.exec_module

        def load_and_trust(module):
            load(module)
            sys.modules[name].ca_bundle_path = os.path.join(_HERE, "ca.pem")

        spec.loader.exec_module = load_and_trust
        return spec


def _run_hidden_sitecustomize():
    """Python loads one sitecustomize only, so run the one that this hides."""
    folders = [os.path.abspath(folder) for folder in sys.path]
    later = folders[folders.index(_HERE) + 1 :]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", later)
    if spec is not None and spec.loader is not None:
        module = importlib.util.module_from_spec(spec)
        sys.modules["sitecustomize"] = module
        spec.loader.exec_module(module)


sys.meta_path.insert(0, _StripeFinder())
_run_hidden_sitecustomize()
