"""The kernel's Hccl: a client on each core, and a server for each group."""
