import numpy as np
import pytest
from locate import reference
from locate.prints import in_contact, print_patch, wave
from sklearn.decomposition import PCA

from ridgeid.locate import tcm
from ridgeid.locate.spectrum import find_band


@pytest.mark.parametrize("shape", [(200, 152), (300, 520)])
def test_the_band_lies_round_the_ridge_frequency(shape):
    band = find_band(in_contact(50 * wave(256 / 40, turn, shape=shape)) for turn in (30, 70))
    assert band.peak == 40 and band.high - band.peak == band.peak - band.low <= 3


def test_the_band_is_the_narrowest_with_its_share():
    band = find_band([print_patch()])
    shares = band.energy / band.energy.sum()
    assert shares[band.low + 1 : band.high].sum() < 0.7 <= shares[band.low : band.high + 1].sum()


@pytest.mark.parametrize("templates", ["sine", "gabor"])
def test_features_are_summed_squared_correlations(templates):
    image = in_contact(print_patch().pixels[:28, :44], period=7)
    band = find_band([print_patch()])
    powers = reference.template_powers(image.pixels, band.low, band.high, templates == "gabor")
    local = np.abs(np.linspace(band.low, band.high, 8) - 256 / 7).argmin()
    for options, expected in {
        tcm.Options(templates, "frequency"): powers.sum(axis=0),
        tcm.Options(templates, "orientation"): powers.sum(axis=1),
        tcm.Options(templates, local_frequency=True): powers[local],
    }.items():
        error = tcm.features(image, options, band) - expected
        assert np.abs(error[:, 5:-5, 5:-5]).max() < 1e-5 * expected.max()


def test_components_are_those_of_scikit_learn():
    vectors = np.random.default_rng(0).normal(size=(5000, 8)) * np.arange(10, 90, 10)
    expected = PCA(2, whiten=True).fit_transform(vectors)
    np.testing.assert_allclose(np.abs(tcm.principal_components(vectors)), abs(expected), atol=0.01)


@pytest.mark.parametrize("options", [tcm.Options(), tcm.Options("gabor", local_frequency=True)])
def test_a_lone_minutia_is_the_outlier(options):
    image = in_contact(50 * wave(minutiae=[(40, 50)], shape=(96, 96)))
    found = tcm.locate(image, options)
    strongest = max(found.records(), key=lambda point: point["strength"])
    assert np.hypot(strongest["x"] - 40, strongest["y"] - 50) < 5


def test_a_flat_image_has_no_outliers():
    found = tcm.locate(in_contact(np.zeros((32, 32))), tcm.Options())
    assert found.records() == [] and found.extras() == {"band": {"low": 0, "peak": 0, "high": 0}}
