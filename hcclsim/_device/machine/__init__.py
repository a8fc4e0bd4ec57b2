"""The device, one run of a kernel on it, its cores, and their way to memory."""
