"""The child process: reads its orders, prints its address, and serves until its input ends."""

import json
import os
import sys
import threading

import psutil
import xllamacpp

WARNINGS = 2
IDLE_SECONDS = 15 * 60


def main() -> None:
    orders = json.loads(sys.stdin.readline())
    watcher = threading.Thread(target=_end_with_parent, daemon=True)
    watcher.start()
    server = xllamacpp.Server(_parameters(**orders))
    print(server.listening_address, flush=True)
    watcher.join()


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def _parameters(path: str, name: str, context: int, key: str) -> xllamacpp.CommonParams:
    parameters = xllamacpp.CommonParams()
    parameters.model.path = path
    parameters.model_alias = {name}
    parameters.n_ctx = context
    # An editor stays open for days, and should not hold gigabytes meanwhile.
    parameters.sleep_idle_seconds = IDLE_SECONDS
    parameters.verbosity = WARNINGS
    parameters.cpuparams.n_threads = parameters.cpuparams_batch.n_threads = _threads()

    parameters.hostnames = ["127.0.0.1"]
    parameters.port = 0
    parameters.api_keys = [key]
    parameters.ui = False
    parameters.endpoint_slots = False
    parameters.cors_origins = ""
    parameters.cors_credentials = False
    # The conversation in hand stays cached. This is for earlier ones, and would grow to 8 GiB.
    parameters.cache_ram_mib = 0
    return parameters


def _threads() -> int:
    """Leave the editor a core: llama.cpp's threads all wait for any one that has lost its own."""
    cores = psutil.cpu_count(logical=False) or 1
    if hasattr(os, "sched_getaffinity"):
        cores = min(cores, len(os.sched_getaffinity(0)))
    return max(1, cores - 1)


if __name__ == "__main__":
    main()
