"""Run a job file on SLURM workers. Needs the slurm extra, and a home that the nodes share.

    python deploy/slurm.py job.toml --out results --jobs 20 --cores 4 --queue normal

The scheduler runs here, and lets in only those who hold the certificate made for this run.
"""

import argparse
from pathlib import Path

from dask_jobqueue import SLURMCluster
from distributed import Client

import stylodist

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("job")
parser.add_argument("--out", required=True, help="the folder for the results")
parser.add_argument("--jobs", type=int, default=4, help="SLURM jobs to submit")
parser.add_argument("--cores", type=int, default=4, help="for each")
parser.add_argument("--memory", default="12GB", help="for each")
parser.add_argument("--walltime", default="04:00:00")
parser.add_argument("--queue")
parser.add_argument("--account")
parser.add_argument("--host", help="this computer's address, as the nodes reach it")
options = parser.parse_args()

NO_WEB_PAGES = "127.0.0.1:0"  # Dask's pages have no login, and by default listen to the world.

try:
    with (
        SLURMCluster(
            cores=options.cores,
            processes=1,
            memory=options.memory,
            walltime=options.walltime,
            queue=options.queue,
            account=options.account,
            security=True,
            shared_temp_directory=Path.home(),  # For the keys, which only their owner can read.
            scheduler_options={"host": options.host, "dashboard_address": NO_WEB_PAGES},
            worker_extra_args=["--dashboard-address", NO_WEB_PAGES],
        ) as cluster,
        Client(cluster),
    ):
        cluster.scale(jobs=options.jobs)
        print(stylodist.run(options.job, out=options.out))
except stylodist.StylodistError as error:
    raise SystemExit(f"stylodist: error: {error}") from None
