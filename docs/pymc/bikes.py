"""A year of bike rentals at twelve stations. Writes the graphs of the manual's page on PyMC to the current folder."""

from typing import Any

import numpy as np
import opscope
import pymc as pm

rng = np.random.default_rng(0)
DAYS = np.arange(365)
STATION, DAY = np.divmod(np.arange(12 * 365), 365)
WARMTH = rng.normal(size=DAY.size)
RENTALS = rng.poisson(np.exp(2 + 0.3 * WARMTH + np.sin(DAY / 58)))
COORDS = {"station": range(12), "day": DAYS, "row": range(DAY.size)}


def bikes(rentals: Any = RENTALS, effect_sd: float = 1, overdispersed: bool = False) -> Any:
    with pm.Model(coords=COORDS) as model:
        spread = pm.HalfNormal("spread", 1)
        level = pm.Normal("level", 2, spread, dims="station")
        effect = pm.Normal("effect", 0, effect_sd)
        warmth = pm.Data("warmth", WARMTH, dims="row")
        reach = pm.Gamma("reach", 4, 0.1)
        covariance = pm.gp.cov.Matern32(1, ls=reach)(DAYS[:, None]) + 1e-4 * np.eye(365)
        season = pm.MvNormal("season", 0, cov=covariance, dims="day")
        rate = pm.Deterministic("rate", pm.math.exp(level[STATION] + season[DAY] + effect * warmth), dims="row")
        if overdispersed:
            pm.NegativeBinomial("rentals", rate, pm.Exponential("alpha", 0.1), observed=rentals, dims="row")
        else:
            pm.Poisson("rentals", rate, observed=rentals, dims="row")
    return model


opscope.dump(bikes(), "bikes.yaml", data=True)
opscope.dump(bikes(np.where(np.arange(DAY.size) == 17, -1, RENTALS)), "broken.yaml", data=True)
opscope.dump(bikes(effect_sd=10, overdispersed=True), "edited.yaml", data=True)
