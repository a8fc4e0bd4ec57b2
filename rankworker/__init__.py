"""One rank's process: it joins the job, runs the user's code, and reports how that ended."""
