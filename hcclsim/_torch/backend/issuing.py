"""Runs a call of the backend now, or starts it in the background."""

import threading

from hcclsim._job.async_calls import AsyncCall, ThreadCall, wait_for_all
from hcclsim._job.communicator import Carrier, Communicator
from hcclsim._job.context import current
from hcclsim._torch import in_flight
from hcclsim._torch.backend.collectives import Step

Call = AsyncCall | ThreadCall


def run(name: str, communicator: Communicator, step: Step) -> None:
    if _is_on_second_thread(communicator):
        ThreadCall(name, step.run, communicator.queue).wait()
        return
    wait_for_all(current(), communicator.queue)
    in_flight.check_all(name, step.inputs, step.outputs)
    step.run()


def start(name: str, communicator: Communicator, step: Step, queue: str, stream: str) -> Call:
    if _is_on_second_thread(communicator):
        return ThreadCall(name, step.run, queue)
    in_flight.check_all(name, step.inputs, step.outputs, queue, stream)
    is_on_device = communicator.carrier is not Carrier.CPU
    call = AsyncCall(name, step.run, queue, stream, is_on_device)
    in_flight.hold(call, step.inputs, step.outputs)
    return call


def _is_on_second_thread(communicator: Communicator) -> bool:
    """Only Gloo's calls can overlap the first thread's, since they have no predicted time."""
    is_first = threading.current_thread() is threading.main_thread()
    return communicator.carrier is Carrier.CPU and not is_first
