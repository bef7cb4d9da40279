"""Sweeps from Python: local, on an executor, and on a real Dask cluster."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pandas as pd
import pytest
from conftest import command
from distributed import Client

import strictest as st

PLAN = {
    "operation": "simulate",
    "games": [st.load("shapley"), {"family": "random", "actions": [2, 3]}],
    "settings": {"feedback": ["oracle", "bandit"], "runs": 64, "rounds": 500},
    "seeds": range(5),
}


def test_a_file_a_mapping_and_the_command_give_one_table(tmp_path):
    (tmp_path / "plan.toml").write_text(
        "operation = 'basins'\ngames = ['stag-hunt']\nseeds = 4\nsettings.runs = [10, 20]\n"
        "figure = { x = 'runs', y = 'largest_share' }"
    )
    command("sweep", tmp_path / "plan.toml", "-o", tmp_path / "out", "--format", "parquet")
    expected = pd.read_parquet(tmp_path / "out" / "table.parquet").drop(columns="error")
    plan = {"operation": "basins", "games": "stag-hunt", "seeds": 4, "settings": {"runs": [10, 20]}}
    assert st.sweep(plan).to_frame().drop(columns="error").equals(expected)
    resumed = st.sweep(tmp_path / "plan.toml", tmp_path / "out")
    assert resumed.ran == 0 and "largest share" in resumed.figure().svg


def test_any_executor_gives_the_local_table_and_failures_are_warned_of():
    plan = {**PLAN, "settings": {"step": [0.1, -1], "runs": 4, "rounds": 10}}
    with ThreadPoolExecutor(3) as executor, pytest.warns(st.Note, match="15 cells failed"):
        assert st.sweep(plan, executor=executor).columns == st.sweep(plan).columns


def test_dask_loses_no_cell_when_a_worker_is_killed(tmp_path):
    plan = {**PLAN, "settings": {**PLAN["settings"], "rounds": 40_000}, "seeds": 30}
    address = ["--scheduler-file", tmp_path / "scheduler.json", "--host", "127.0.0.1"]
    with ExitStack() as stack:

        def start(*arguments):
            line = [sys.executable, "-m", "dask", *arguments, *address, "--no-dashboard"]
            process = stack.enter_context(subprocess.Popen(line, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        client = stack.enter_context(Client(scheduler_file=address[1], timeout=120))
        client.wait_for_workers(2, timeout=120)
        killed = threading.Event()

        def kill_midway(_stage, done, total):
            if done > total / 4 and not killed.is_set():
                workers[0].kill()
                killed.set()

        options = {"executor": client.get_executor(), "progress": kill_midway}
        spread = st.sweep(plan, tmp_path / "dask", **options)
    local = st.sweep(plan, tmp_path / "local")
    assert killed.is_set() and spread.ran == local.cells == 180
    tables = [(tmp_path / out / "table.csv").read_bytes() for out in ["dask", "local"]]
    assert tables[0] == tables[1]
