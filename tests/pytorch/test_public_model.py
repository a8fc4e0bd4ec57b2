"""A model that we did not write, split over ranks by its own library, against one process."""

import pytest
import torch

from support import command, write_job

pytestmark = pytest.mark.slow

TENSOR_PARALLEL = """
    import os
    import sys

    import torch
    import torch_npu
    from transformers import AutoModelForCausalLM

    torch.npu.set_device(int(os.environ["LOCAL_RANK"]))
    torch.distributed.init_process_group("hccl")
    folder = sys.argv[1]
    model = AutoModelForCausalLM.from_pretrained(folder, tp_plan="auto")
    tokens = torch.load(f"{folder}/tokens.pt").to(model.device)
    weight = model.model.layers[0].mlp.up_proj.weight
    rows = len(weight.to_local() if hasattr(weight, "to_local") else weight)
    logits = model(tokens).logits
    text = model.generate(tokens, max_new_tokens=4, do_sample=False)
    result = dict(device=logits.device.type, rows=rows, logits=logits.cpu(), text=text.cpu())
    torch.save(result, f"{folder}/{torch.distributed.get_rank()}.pt")
    """


def test_llama_with_tensor_parallelism(tmp_path):
    transformers = pytest.importorskip("transformers")
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "intermediate_size": 128, "vocab_size": 256}
    config = transformers.LlamaConfig(**sizes, num_hidden_layers=2, num_attention_heads=4)
    model, tokens = transformers.LlamaForCausalLM(config), torch.randint(3, 256, (2, 9))
    model.save_pretrained(tmp_path)
    torch.save(tokens, tmp_path / "tokens.pt")

    result = command("launch", "-n", 2, write_job(tmp_path, TENSOR_PARALLEL), tmp_path)

    assert result.returncode == 0, result.stderr
    for rank in range(2):
        got = torch.load(tmp_path / f"{rank}.pt")
        assert (got["device"], got["rows"]) == ("npu", 64)
        torch.testing.assert_close(got["logits"], model(tokens).logits)
        assert torch.equal(got["text"], model.generate(tokens, max_new_tokens=4, do_sample=False))
