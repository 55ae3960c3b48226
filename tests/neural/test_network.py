import numpy as np
import pytest

from anechoic import AnechoicError
from anechoic_plugins.neural.network import Layout, Network

torch = pytest.importorskip("torch")

from anechoic_plugins.neural.torch_network import TorchNetwork  # noqa: E402
from anechoic_plugins.neural.training import train  # noqa: E402

LAYOUTS = [
    Layout(inputs=5, outputs=3, width=8, dilations=(1, 4)),
    Layout(inputs=5, outputs=3, width=8, dilations=(), stride=2),
    Layout(inputs=11, outputs=2, width=8, dilations=(1, 2, 5), stride=3, front=(4, 6)),
]


def random_network(layout):
    torch.manual_seed(0)
    network = TorchNetwork(layout).eval()
    for name, values in network.state_dict().items():
        if name.endswith("running_var"):
            values.uniform_(0.5, 2)
        elif values.is_floating_point():
            values.normal_(0.05, 0.4)
    return network


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("length", [1, 2, 50, 3500])
def test_numpy_in_blocks_equals_pytorch_at_once(layout, length):
    network = random_network(layout)
    frames = np.random.default_rng(0).normal(size=(length, layout.inputs)).astype(np.float32)
    expected = network(torch.from_numpy(frames)[None])[0].detach().numpy()
    found = Network(network.export())(frames)
    np.testing.assert_allclose(found, expected, rtol=0, atol=3e-3 * np.abs(expected).max())


@pytest.mark.parametrize("layout", LAYOUTS)
def test_nothing_beyond_the_context_matters(layout):
    network = Network(random_network(layout).export())
    frames = np.random.default_rng(0).normal(size=(300, layout.inputs)).astype(np.float32)
    changed = frames.copy()
    changed[150] += 5
    moved = np.flatnonzero((network(frames) != network(changed)).any(axis=1)) * layout.stride
    assert 0 < np.abs(moved - 150).max() <= network.context


def delayed_magnitudes():
    rng = np.random.default_rng(0)
    while True:
        inputs = rng.normal(size=(8, 60, 2)).astype(np.float32)
        yield inputs, np.abs(np.roll(inputs, 2, axis=1))


def test_training_learns_a_known_function_and_repeats():
    layout = Layout(inputs=2, outputs=2, width=16, dilations=(1,))
    first, second = (
        Network(
            train(
                layout,
                delayed_magnitudes(),
                torch.nn.functional.mse_loss,
                steps=150,
                seed=1,
                rate=0.03,
            )
        )
        for _ in range(2)
    )
    inputs, targets = next(delayed_magnitudes())
    assert np.mean((first(inputs[0]) - targets[0])[2:] ** 2) < 0.1 * targets.var()
    np.testing.assert_array_equal(first(inputs[0]), second(inputs[0]))


def test_divergence_is_an_error_and_not_a_model():
    layout = Layout(inputs=2, outputs=2, width=4, dilations=())
    with pytest.raises(AnechoicError, match="diverged"):
        train(layout, delayed_magnitudes(), lambda out, _: out.sum() * np.nan, steps=2, seed=0)
