"""An interpreter for `./stage` that has the libraries imported already, since importing is most of a small stage.

Each stage still gets a process of its own, forked from a server, and imports qhealth from its own project.
"""

import json
import os
import socket
import sys

LIBRARIES = (
    "pandas", "pyarrow.parquet", "pydantic", "scipy.stats", "sklearn.ensemble", "sklearn.linear_model", "torch._dynamo",
    "qiskit.circuit.library",
)  # fmt: skip


def ask(address, module):
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(address)
        socket.send_fds(server, [b"."], [1, 2])
        server.sendall(json.dumps([module, os.path.abspath(os.curdir), dict(os.environ)]).encode() + b"\n")  # noqa: PTH100
        sys.exit(int(server.recv(8)))


def serve(address):
    import multiprocessing

    for library in LIBRARIES:
        __import__(library)
    with socket.create_server(address, family=socket.AF_UNIX) as listener:
        print("ready", flush=True)
        while True:
            with listener.accept()[0] as client, client.makefile() as lines:
                streams = socket.recv_fds(client, 1, 2)[1]
                request = json.loads(lines.readline())
                stage = multiprocessing.get_context("fork").Process(target=run, args=(*request, streams))
                stage.start()
                stage.join()
                for stream in streams:
                    os.close(stream)
                client.sendall(b"%d" % stage.exitcode)


def run(module, folder, environment, streams):
    import runpy

    for number, stream in enumerate(streams, start=1):
        os.dup2(stream, number)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.path.insert(0, environment["PYTHONPATH"])
    runpy.run_module(module, run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    ask(sys.argv[1], sys.argv[-1]) if sys.argv[2:] else serve(sys.argv[1])
