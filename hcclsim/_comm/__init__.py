"""Communication between ranks: transport, schedules, collectives and Hccl."""
