from pathlib import Path

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from anechoic import AnechoicError, Degradation, Draw, Responses, degrade
from anechoic_plugins.degradations.filtering import convolve

WHITE = np.random.default_rng(1).normal(0, 0.1, 64000).astype(np.float32)


def draw(index=0):
    return Draw("take", index, np.random.default_rng(index), Path())


def spoil(name, samples=WHITE, index=0, **options):
    return Degradation.create(name, **options).apply(samples, draw(index))


def gain_db(output, *hertz):
    frequencies, before = signal.welch(WHITE, 16000, nperseg=1024)
    after = signal.welch(output, 16000, nperseg=1024)[1]
    return np.interp(hertz, frequencies, 10 * np.log10(after / before))


def t60_of(response):
    decay = 10 * np.log10(np.cumsum(response[::-1].astype(float) ** 2)[::-1] + 1e-30)
    (span,) = np.nonzero((decay < decay[0] - 10) & (decay > decay[0] - 35))
    return -60 / np.polyfit(span / 16000, decay[span], 1)[0]


@given(st.integers(1, 300), st.integers(1, 300), st.integers(0, 99))
def test_convolution_is_the_direct_one_from_the_peak(length, taps, seed):
    response = np.random.default_rng(seed).standard_normal(taps, np.float32)
    wanted = np.convolve(WHITE[:length], response)[abs(response).argmax() :][:length]
    np.testing.assert_allclose(convolve(WHITE[:length], response), wanted, rtol=0, atol=1e-4)


def test_utterances_cycle_through_the_responses(tmp_path):
    soundfile.write(tmp_path / "a.wav", [0, 0, 0.5], 16000)
    soundfile.write(tmp_path / "b.wav", [[0, -0.25], [0, 0]], 16000)
    for index, sign in enumerate([1, -1, 1]):
        output = spoil("convolve", index=index, responses={"name": "folder", "path": tmp_path})
        np.testing.assert_allclose(output, sign * WHITE, rtol=0, atol=1e-6)


def test_a_short_response_at_another_rate_keeps_its_spectrum(tmp_path):
    soundfile.write(tmp_path / "a.wav", [0, 0.5, 0], 44100)
    output = spoil("convolve", responses={"name": "folder", "path": tmp_path})
    assert np.ptp(gain_db(output, 100, 1000, 4000, 7000)) < 0.1


@pytest.mark.parametrize("slope", [0, -3, -6])
def test_noise_has_its_level_and_colour(slope):
    noise = spoil("noise", snr=15, slope=slope) - WHITE
    assert 20 * np.log10(WHITE.std() / noise.std()) == pytest.approx(15, abs=0.05)
    hertz = np.geomspace(200, 7000, 100)
    assert np.polyfit(np.log2(hertz), gain_db(noise, *hertz), 1)[0] == pytest.approx(slope, abs=0.3)


def test_leaving_out_the_noise_changes_nothing_else():
    noise, room = Degradation.create("noise", snr=100), Degradation.create("random-room")
    with_noise, without = degrade(WHITE, [noise, room], draw()), degrade(WHITE, [room], draw())
    np.testing.assert_allclose(with_noise, without, rtol=0, atol=1e-4)


def test_the_telephone_band_has_its_edges_and_no_delay():
    output = spoil("band-limit")
    np.testing.assert_allclose(gain_db(output, 300, 1000, 3400), [-3, 0, -3], rtol=0, atol=0.7)
    assert gain_db(output, 100, 7000).max() < -45
    assert signal.correlate(output, WHITE).argmax() == len(WHITE) - 1


def test_the_round_trip_through_8_khz_loses_only_the_upper_band():
    kept, lost = gain_db(spoil("resample"), 3500, 4200)
    assert abs(kept) < 0.1
    assert lost < -50


def test_random_eq_applies_the_curve_that_it_draws():
    equaliser, twin = Degradation.create("random-eq", depth=6), draw(3).rng
    twin.random()
    hertz = np.linspace(300, 7000, 50)
    curve = np.interp(hertz, np.linspace(0, 8000, 1025), equaliser.gain(twin))
    assert np.ptp(curve) > 5
    assert np.std(gain_db(equaliser.apply(WHITE, draw(3)), *hertz) - curve) < 0.2


@pytest.mark.parametrize(("t60", "drr"), [(0.3, 5), (1.0, -8)])
def test_a_random_room_has_its_decay_and_ratio(t60, drr):
    room = Degradation.create("random-room", t60=t60, drr=drr, damping=0.3)
    response = room.response(np.random.default_rng(0))
    assert 10 * np.log10(response[0] ** 2 / np.sum(response[1:] ** 2)) == pytest.approx(
        drr, abs=0.01
    )
    for centre in (1000, 4000):
        band = signal.butter(4, [0.8 * centre, 1.25 * centre], "band", fs=16000, output="sos")
        wanted = t60 * (centre / 1000) ** -0.3
        assert t60_of(signal.sosfilt(band, response[1:])) == pytest.approx(wanted, rel=0.25)


def test_ranges_and_probability_vary_by_utterance():
    noises = [
        spoil("noise", WHITE[:999], i, snr=[0, 40], probability=0.25) - WHITE[:999]
        for i in range(200)
    ]
    ratios = [20 * np.log10(0.1 / noise.std()) for noise in noises if noise.any()]
    assert 30 < len(ratios) < 70
    assert -1 < min(ratios) < 5
    assert 35 < max(ratios) < 41
    with pytest.raises(AnechoicError, match="lowest, highest"):
        Degradation.create("noise", snr=[30, 5])


@pytest.mark.parametrize("name", ["noise", "band-limit", "resample", "random-eq", "random-room"])
@given(length=st.integers(0, 50), level=st.sampled_from([0, 1]))
def test_short_or_silent_input_keeps_its_length_and_stays_finite(name, length, level):
    output = spoil(name, level * WHITE[:length], **({"snr": 10} if name == "noise" else {}))
    assert (output.shape, output.dtype) == ((length,), np.float32)
    assert np.isfinite(output).all()


@pytest.mark.parametrize("delay", [4000, -700])
def test_a_re_recording_is_found_by_name_and_aligned(tmp_path, delay):
    recorded = np.pad(WHITE, (delay, 999)) if delay > 0 else WHITE[-delay:]
    soundfile.write(tmp_path / "take.flac", recorded / 2, 16000)
    output = spoil("re-recorded", path=tmp_path)
    np.testing.assert_allclose(output[700:], WHITE[700:] / 2, rtol=0, atol=1e-4)
    (tmp_path / "take.flac").rename(tmp_path / "other.flac")
    with pytest.raises(AnechoicError, match="'take', and has none"):
        spoil("re-recorded", path=tmp_path)


def test_air_gives_both_channels_with_and_without_the_head(data):
    responses = Responses.create("air", room="office", positions=[2]).load(data)
    assert [r.id[-5:] for r in responses] == ["0_0_2", "0_1_2", "1_0_2", "1_1_2"]
    assert np.mean([t60_of(r.samples) for r in responses]) == pytest.approx(0.62, abs=0.1)
    assert len(Responses.create("devices").load(data)) == 49
    with pytest.raises(AnechoicError, match="1 to 3, not 4"):
        Responses.create("air", room="office", positions=[4])


def test_a_simulated_position_is_always_the_same_and_unlike_the_others():
    pytest.importorskip("pyroomacoustics")
    one, two = Responses.create("simulated", t60=0.7, positions=[1, 2]).load(Path())
    (again,) = Responses.create("simulated", t60=0.7, positions=[2]).load(Path())
    assert one.id != two.id == again.id
    np.testing.assert_array_equal(two.samples, again.samples)
    assert abs(one.samples @ two.samples) < 0.5
    assert t60_of(one.samples) == pytest.approx(0.7, rel=0.05)
