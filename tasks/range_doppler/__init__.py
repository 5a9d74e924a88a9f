"""Cars, drones and people in measured range-Doppler maps."""

import radarbench as rb

CLASSES = ("car", "drone", "person")

rb.task(
    rb.Task(
        name="range-doppler",
        kind="classification",
        summary="Car, drone or person, from a range-Doppler map. Real data only.",
        # A target may as well recede as approach.
        spec=rb.Spec((11, 61), CLASSES, (rb.Axis("range"), rb.Axis("doppler")), units="dB", flips=("doppler",)),
        budgets={
            "smoke": rb.Budget(samples=256),
            "quick": rb.Budget(samples=40_000),
            "standard": rb.Budget(samples=240_000),
            "full": rb.Budget(epochs=100),
        },
    )
)

rb.card(
    rb.Card(
        name="rdrd",
        task="range-doppler",
        summary="Real Doppler RAD-DAR database: 17,485 maps from 52 acquisitions.",
        credit=(
            'Roldan et al., "DopplerNet: a convolutional neural network for recognising targets in real scenarios '
            'using a persistent range-Doppler radar", doi:10.1049/iet-rsn.2019.0307.'
        ),
        source=(
            "Get it from https://www.kaggle.com/datasets/iroldan/real-doppler-raddar-database and keep it, "
            "zipped or not, as Cars, Drones and People folders."
        ),
        cite=(
            rb.Citation(
                "DopplerNet: a convolutional neural network for recognising targets in real scenarios "
                "using a persistent range-Doppler radar",
                "Roldan and others",
                url="https://doi.org/10.1049/iet-rsn.2019.0307",
            ),
        ),
        classes=CLASSES,
        # A folder's name starts with the time of its acquisition. Sibling folders hold mirrored copies.
        group_by=r"([^/]+/[^/]{1,5})[^/]*/[^/]+$",
    )
)
