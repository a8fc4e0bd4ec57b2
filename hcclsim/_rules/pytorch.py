"""Rules about PyTorch scripts."""

from hcclsim._rules.rule import Example, Rule

MISSING_WORK_WAIT = Rule(
    "missing-work-wait",
    "error",
    "A tensor is used while an asynchronous collective, isend or irecv may still be using it.",
    "The communication runs on a stream of its own, so the result depends on which stream is "
    "faster.",
    Example(
        "torch",
        """
        > work = dist.all_reduce(x, async_op=True)
        + work.wait()
        > mean = x / 2
        """,
        ranks=2,
    ),
)

SEND_RECV_ORDER = Rule(
    "send-recv-order",
    "warning",
    "Two ranks start their sends and receives to each other in orders that do not pair up.",
    "A rank's sends and receives share one stream, on which a send waits for the peer's receive, "
    "so both ranks hang (inferred).",
    Example(
        "torch",
        """
          peer = 1 - dist.get_rank()
        ! works = [dist.isend(x, peer), dist.irecv(y, peer)]
        + ops = [dist.P2POp(dist.isend, x, peer), dist.P2POp(dist.irecv, y, peer)]
        + works = dist.batch_isend_irecv(ops)
          for work in works:
              work.wait()
        """,
        ranks=2,
    ),
)
