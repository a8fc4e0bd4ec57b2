"""Storages on the npu: copies, files, resizing and pinned memory."""

import copy
import gc
import io
import pickle

import pytest
import torch
import torch_npu  # noqa: F401
from torch.utils.data import DataLoader, TensorDataset

from hcclsim._torch.device import memory


def saved_and_loaded(value, zipped=True, **options):
    file = io.BytesIO()
    torch.save(value, file, _use_new_zipfile_serialization=zipped)
    file.seek(0)
    return torch.load(file, **options)


@pytest.mark.parametrize(
    "duplicate",
    [
        copy.deepcopy,
        saved_and_loaded,
        lambda value: saved_and_loaded(value, weights_only=False),
        lambda value: saved_and_loaded(value, zipped=False, weights_only=False),
    ],
)
def test_a_duplicate_keeps_its_device_and_its_aliases(duplicate):
    x = torch.arange(6, dtype=torch.bfloat16, device="npu:3")
    whole, part, parameter = duplicate([x, x[2::2], torch.nn.Parameter(x + 1)])
    part.zero_()
    assert (whole.tolist(), x.tolist()) == ([0, 1, 0, 3, 0, 5], [0, 1, 2, 3, 4, 5])
    assert whole.device == parameter.device == x.device
    assert (type(parameter), parameter.tolist()) == (torch.nn.Parameter, [1, 2, 3, 4, 5, 6])


def test_a_tensor_can_be_pickled():
    x = torch.arange(6, device="npu:1")[1::2]
    loaded = pickle.loads(pickle.dumps(x))
    assert (loaded.device, loaded.tolist()) == (x.device, [1, 3, 5])


@pytest.mark.parametrize(
    ("saved_on", "location", "loaded_on"),
    [
        ("npu:1", "cpu", "cpu"),
        ("cpu", "npu", "npu:2"),
        ("cpu", torch.device("npu:3"), "npu:3"),
        ("npu:0", {"npu:0": "npu:1"}, "npu:1"),
    ],
)
def test_map_location(saved_on, location, loaded_on):
    with torch.npu.device(2):
        loaded = saved_and_loaded(torch.arange(3, device=saved_on), map_location=location)
    assert (str(loaded.device), loaded.tolist()) == (loaded_on, [0, 1, 2])


def test_a_storage_can_be_made_and_sliced():
    storage = torch.UntypedStorage([1, 2, 3, 4], device="npu:1")
    storage[1:3].fill_(9)
    assert (storage.tolist(), storage.device.index) == ([1, 9, 9, 4], 1)
    assert (storage.new().device, storage.clone().device) == (storage.device, storage.device)
    part = storage[:2]
    storage.resize_(0)
    assert part.tolist() == [1, 9]


def test_a_storage_can_be_freed_and_allocated_again():
    """FSDP does this to its parameters, and their views must follow."""
    x = torch.ones(4, device="npu:1")
    view, array = x[2:], memory.as_numpy(x)
    x.untyped_storage().resize_(0)
    with pytest.raises(RuntimeError, match="needs 16 bytes, but its storage was resized to 0"):
        view + 1
    x.untyped_storage().resize_(16)
    x.copy_(torch.arange(4.0))
    assert (view.tolist(), array.tolist()) == ([2, 3], [1, 1, 1, 1])


def test_memory_outlives_a_collection_while_only_autograd_holds_it():
    x = torch.ones(1000, device="npu", requires_grad=True)
    y = (x + 1).square().sum()
    gc.collect()
    torch.zeros(1000, device="npu")
    assert torch.autograd.grad(y, x)[0].tolist() == [4] * 1000


def test_pinned_memory():
    plain = torch.arange(3)
    for pinned in (plain.pin_memory(), torch.arange(3, pin_memory=True)):
        assert pinned.is_pinned()
        assert pinned[1:].is_pinned()
        assert pinned.npu(non_blocking=True).to("cpu", non_blocking=True).tolist() == [0, 1, 2]
    assert not plain.is_pinned()
    assert not plain.npu().is_pinned()


@pytest.mark.hcclsim
@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("workers", [0, 1])
def test_a_data_loader_pins_its_batches(workers):
    data = TensorDataset(torch.arange(6))
    batches = [each for (each,) in DataLoader(data, 3, num_workers=workers, pin_memory=True)]
    assert all(each.is_pinned() for each in batches)
    assert [each.npu().sum().item() for each in batches] == [3, 12]
