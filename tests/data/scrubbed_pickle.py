"""Pickling for fixtures and examples, without the paths of the machine that makes them. Runs on Python 2 and 3."""

import io
import os
import pickle
import re
import sys

ROOT = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
Base = getattr(pickle, "_Pickler", pickle.Pickler)


def scrub(text):
    text = re.sub(r"/[^\s'\"]*/(?=(theano|aesara|pytensor|pymc|numpy)/)", "site-packages/", text)
    text = re.sub(r"/[^\s'\"]*/lib/(?=python)", "lib/", text)
    return text.replace(ROOT + "/", "").replace(sys.prefix, "").replace(os.path.expanduser("~") + "/", "")


class Scrubber(Base):
    def save(self, obj, *rest):
        if hasattr(obj, "__fspath__"):
            obj = type(obj)(scrub(str(obj)))
        elif type(obj) is str and "/" in obj and scrub(obj) != obj:
            obj = self.__dict__.setdefault("scrubbed", {}).setdefault(obj, scrub(obj))
        Base.save(self, obj, *rest)


def dumps(obj, protocol):
    sys.setrecursionlimit(50000)
    out = io.BytesIO()
    Scrubber(out, protocol).dump(obj)
    return out.getvalue()
