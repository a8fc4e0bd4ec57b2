"""All rules by topic and by name."""

from hcclsim._data.usage import UsageError, suggestion
from hcclsim._rules import (
    cube,
    fused,
    hccl,
    hccl_modes,
    hccl_setup,
    high_level,
    job,
    matmul,
    memory,
    movement,
    operator,
    pytorch,
    rearranging,
    register,
    resources,
    sync,
)
from hcclsim._rules.rule import Rule

TOPICS = {
    title: [rule for rule in vars(module).values() if isinstance(rule, Rule)]
    for title, module in {
        "Jobs and launches": job,
        "Operator projects": operator,
        "PyTorch scripts": pytorch,
        "PyTorch's fused calls": fused,
        "Memory and races": memory,
        "Copies and vector instructions": movement,
        "Gathering, sorting and copies in loops": rearranging,
        "Pipes, queues and flags": sync,
        "Pools, groups and shapes": resources,
        "High-level calls": high_level,
        "Hccl: tilings and set-up": hccl_setup,
        "Hccl: collectives": hccl,
        "Hccl: windows, queues and the CCU": hccl_modes,
        "Matmul": matmul,
        "The cube level": cube,
        "Vector functions": register,
    }.items()
}
RULES = {rule.name: rule for rules in TOPICS.values() for rule in rules}


def find_rule(name: str) -> Rule:
    if name not in RULES:
        advice = suggestion(name, RULES) or "; `hcclsim explain` lists them"
        raise UsageError(f"there is no rule {name!r}{advice}")
    return RULES[name]
