import shutil

import numpy as np
import pytest
import torch
from conftest import write_yolo
from PIL import Image
from scipy.ndimage import median_filter
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

import radarbench as rb
from radarbench.baselines.denoising.networks import Generator, discriminator


@pytest.fixture
def pairs():
    """A YOLO folder whose twins are its images without their noise."""
    folder = write_yolo("pairs")
    for path in list(folder.rglob("*.png")):
        pixels = np.array(Image.open(path))
        twin = folder / "clean" / path.relative_to(folder / "images")
        twin.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels * (pixels > 100)).save(twin)
    return folder


@pytest.mark.parametrize(("levels", "parameters"), [(8, 54_413_955), (5, 16_659_075)])
def test_at_full_width_the_networks_are_the_published_ones(levels, parameters):
    with torch.device("meta"):
        counts = [sum(p.numel() for p in own.parameters()) for own in (Generator(3, 64, levels), discriminator(3, 64))]
    assert counts == [parameters, 2_768_705]


def test_psnr_and_ssim_equal_scikit_images(cli, pairs, finder):
    (step,) = cli.detect(pairs, f"median+{finder}")["model"]["steps"]
    noisy, clean = (
        np.stack([Image.open(p) for p in sorted((pairs / sort / "test").iterdir())]) for sort in ("images", "clean")
    )
    filtered = median_filter(np.pad(noisy, ((0, 0), (0, 16), (0, 0))), (1, 3, 3))[:, :48]
    for suffix, images in {"_before": noisy, "": filtered}.items():
        similarity = np.mean([structural_similarity(*pair) for pair in zip(images, clean, strict=True)])
        assert step["quality"][f"psnr{suffix}"]["value"] == pytest.approx(peak_signal_noise_ratio(clean, images))
        assert step["quality"][f"ssim{suffix}"]["value"] == pytest.approx(similarity)


def test_pix2pix_cleans_is_trained_once_and_is_priced(cli, pairs, finder):
    shutil.rmtree(pairs / "clean/val")
    (pairs / "clean/train/train000.png").unlink()
    step = "pix2pix[width=8,levels=3,batch=4,lr=0.01]"
    run = ("run", "--task", "heatmaps", "--data", pairs, "--epochs", 50, "--model")
    first = cli.detect(pairs, f"{step}+{finder}", "--epochs", 50)
    quality = first["model"]["steps"][0]["quality"]
    assert quality["psnr"]["value"] > quality["psnr_before"]["value"] + 3
    assert "pix2pix learned from 31 pairs." in first["training"]["notes"]
    second = cli(*run, f"{step}+cfar")
    assert "psnr" not in second.err and f"to {quality['psnr']['value']:.3f} dB" in " ".join(second.out.split())
    assert len(cli.json("predict", first["path"], pairs / "images/test", "--threshold", 0)) >= 12
    plain, both = (rb.cost(name, "heatmaps") for name in ("yolov5-n", "pix2pix+yolov5-n"))
    assert (both.params - plain.params, both.macs > plain.macs) == (4_164_001, True)


def test_without_pairs_pix2pix_says_what_it_needs(cli, boxes_folder, finder, pairs):
    run = ("run", "--task", "heatmaps", "--model", f"pix2pix+{finder}", "--data")
    assert "folder 'clean' beside 'images'" in cli.refusal(*run, boxes_folder)
    Image.new("L", (10, 10)).save(pairs / "clean/test/test001.png")
    assert "test001.png differs from" in cli.refusal(*run, pairs)
