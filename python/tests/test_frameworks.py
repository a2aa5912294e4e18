"""The real frameworks, on the CPU. Each test is skipped if its own is not installed."""

import os
import re
import signal
import subprocess
import sys

import numpy as np
import pytest
from support import PATIENCE, ROOT, labels_in, numbered, start

import stoker
from stoker import Loader, Transform

LENET = ROOT / "examples/python/lenet_torch.py", ROOT / "data/digits"


def python(*arguments, **variables):
    return subprocess.check_output(
        [sys.executable, *arguments], text=True, timeout=PATIENCE, env=os.environ | variables
    )


def test_tensors_go_in_and_come_out():
    torch = pytest.importorskip("torch")
    features = torch.arange(24.0, requires_grad=True).reshape(4, 6).T[::2]
    halves = torch.tensor([1.5, 2, 3], dtype=torch.bfloat16)
    data = stoker.from_arrays(data=features, halves=halves, flags=torch.tensor([True, False, True]))
    halves[0] = 7
    transform = Transform(dtype=torch.float16)
    options = {"order": "sequential", "framework": "torch", "device": torch.device("cpu")}
    (batch,) = Loader(data, 3, transforms=transform, **options)
    torch.testing.assert_close(
        tuple(batch), (features.half(), halves, torch.tensor([True, False, True]))
    )


def test_a_data_set_of_torchs_gives_the_batches_of_its_own_loader():
    torch = pytest.importorskip("torch")
    tensors = torch.utils.data.TensorDataset(torch.rand(10, 2, 3), torch.arange(10))
    for data in tensors, torch.utils.data.Subset(tensors, [3, 1, 4, 1, 5]):
        ours = [list(batch) for batch in Loader(data, 4, order="sequential", framework="torch")]
        torch.testing.assert_close(ours, list(torch.utils.data.DataLoader(data, 4)), rtol=0, atol=0)


def test_a_batch_that_is_saved_for_the_backward_pass_stays():
    torch = pytest.importorskip("torch")
    weights = torch.ones(3, requires_grad=True)
    sum((x @ weights).sum() for x, _ in Loader(numbered(900), 2, framework="torch")).backward()
    assert weights.grad.tolist() == column_sums(900)


def column_sums(size):
    return [10 * sum(range(size)) + size * column for column in range(3)]


def test_jax_takes_batches_into_a_compiled_step():
    jax = pytest.importorskip("jax")
    step = jax.jit(lambda total, batch: total + batch.data.sum(0))
    total = jax.numpy.zeros(3)
    for batch in Loader(numbered(900), 2, framework="jax"):
        total = step(total, batch)
    assert total.tolist() == column_sums(900)


def test_the_example_learns_on_two_ranks_and_goes_on_from_its_checkpoint(tmp_path):
    pytest.importorskip("torch")
    launch = "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"
    options = "--device=cpu", "--least-accuracy=0.85", f"--checkpoint={tmp_path / 'lenet.pt'}"
    assert "20 batches of 100" in python(*launch, *LENET, *options, "--epochs=2")
    assert "going on from Position(epoch=2, sample=0)" in python(*LENET, *options, "--epochs=3")


def test_the_keras_example_learns_the_same_if_it_is_killed(tmp_path):
    pytest.importorskip("torch")
    os.environ["KERAS_BACKEND"] = "torch"
    pytest.importorskip("keras")
    command = ROOT / "examples/python/keras_csv.py", "--least-accuracy=0.95"
    with_checkpoint = *command, f"--checkpoint={tmp_path / 'model.keras'}"
    with subprocess.Popen([sys.executable, "-u", *with_checkpoint], stdout=subprocess.PIPE) as run:
        assert b"Epoch 4/10\n" in run.stdout
        run.kill()
    resumed = python(*with_checkpoint)
    assert "Epoch 3/10" not in resumed
    assert resumed.splitlines()[-1] == python(*command).splitlines()[-1]


def test_keras_validates_and_predicts_on_exactly_one_epoch():
    pytest.importorskip("torch")
    os.environ["KERAS_BACKEND"] = "torch"
    keras = pytest.importorskip("keras")
    rows = np.arange(100, dtype="f4")[:, None]
    data = stoker.from_arrays(data=rows, label=3 * rows, more=rows)
    inputs = keras.Input((1,)), keras.Input((1,))
    model = keras.Model(
        inputs, keras.layers.Dense(1, kernel_initializer="ones")(inputs[0] + inputs[1])
    )
    model.compile(keras.optimizers.SGD(0.0), "mae")
    shuffled, in_order = (Loader(data, 16, order=order) for order in ("shuffle", "sequential"))
    history = model.fit(
        shuffled.for_keras(), epochs=3, validation_data=in_order.for_keras(), verbose=0
    )
    assert history.history == {key: pytest.approx([49.5] * 3) for key in ("loss", "val_loss")}
    assert shuffled.position.epoch >= 2
    np.testing.assert_array_equal(model.predict(in_order.for_keras(), verbose=0), 2 * rows)


def killed_and_resumed(script, folder, kill_at, *arguments):
    """The labels that each of two runs trained on. The first kills itself in a step."""
    runs = []
    for step, status in (kill_at, -signal.SIGKILL), (-1, 0):
        with start(script, folder, step, *arguments) as process:
            output, errors = process.communicate(timeout=PATIENCE)
        assert process.returncode == status, errors
        batches = re.findall(r"saw \[(.*)\]", output)
        runs.append([int(label) for batch in batches for label in batch.split(",")])
    return runs


def three_epochs():
    loader = Loader(numbered(20), 4)
    return [label for _ in range(3) for label in labels_in(loader)]


LIGHTNING = """
        import lightning, torch
        from lightning.pytorch.callbacks import ModelCheckpoint
        folder, kill_at, every = sys.argv[1], *map(int, sys.argv[2:])

        class Model(lightning.LightningModule):
            def __init__(self):
                super().__init__()
                self.layer = torch.nn.Linear(1, 1)
            def configure_optimizers(self):
                return torch.optim.SGD(self.parameters(), 0)
            def training_step(self, batch):
                if self.global_step == kill_at:
                    os.kill(os.getpid(), signal.SIGKILL)
                print("saw", batch.label.tolist())
                return self.layer(batch.data).sum()
            def validation_step(self, batch, number):
                assert batch.label[0] == 4 * number

        data = stoker.from_arrays(data=torch.zeros(20, 1), label=range(20))
        saver = ModelCheckpoint(folder, save_last=True, every_n_train_steps=every or None)
        quiet = dict(logger=False, enable_progress_bar=False)
        lightning.Trainer(max_epochs=3, callbacks=[saver], **quiet).fit(
            Model(),
            stoker.Loader(data, 4, framework="torch"),
            stoker.Loader(data, 4, framework="torch", order="sequential"),
            ckpt_path="last",
        )
"""


@pytest.mark.parametrize(("every", "saved"), [(1, 7), (5, 5), (0, 5)])
def test_lightning_goes_on_from_its_checkpoint(every, saved, tmp_path):
    """They are saved within an epoch, after its last batch, and at its end."""
    pytest.importorskip("lightning")
    first, second = killed_and_resumed(LIGHTNING, tmp_path, 7, every)
    assert (first, second) == (three_epochs()[: 7 * 4], three_epochs()[saved * 4 :])


TRAINER = """
        import torch, transformers
        folder, kill_at = sys.argv[1], int(sys.argv[2])

        class Model(torch.nn.Linear):
            def forward(self, data, label):
                if trainer.state.global_step == kill_at:
                    os.kill(os.getpid(), signal.SIGKILL)
                print("saw", label.tolist())
                return {"loss": super().forward(data).sum()}

        class Trainer(transformers.Trainer):
            def get_train_dataloader(self):
                return loader
            def get_resumed_dataloader(self, loader, num_batches):
                samples = num_batches * loader.batch_size * self.args.world_size
                loader.seek(int(self.state.epoch), samples)
                return loader

        data = stoker.from_arrays(data=torch.zeros(20, 1), label=range(20))
        loader = stoker.Loader(data, 2, framework="torch", as_dict=True)
        options = dict(num_train_epochs=3, gradient_accumulation_steps=2, save_steps=1)
        arguments = transformers.TrainingArguments(folder, use_cpu=True, **options)
        trainer = Trainer(Model(1, 1), arguments)
        trainer.train(resume_from_checkpoint=kill_at < 0)
"""


def test_the_trainer_of_transformers_goes_on_from_its_checkpoint(tmp_path):
    pytest.importorskip("transformers")
    first, second = killed_and_resumed(TRAINER, tmp_path, 7)
    assert (first, second) == (three_epochs()[: 7 * 4], three_epochs()[7 * 4 :])
