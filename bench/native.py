"""Calls the benchmarks' CUDA libraries, whose functions return null or what went wrong."""

import ctypes


def call(library: ctypes.CDLL, name: str, *arguments: object) -> None:
    function = getattr(library, name)
    function.restype = ctypes.c_char_p
    if error := function(*arguments):
        raise RuntimeError(f"{library._name}, in {name}: {error.decode()}")
