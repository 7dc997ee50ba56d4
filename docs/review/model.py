import numpy as np
import opscope
import pymc as pm
import pytensor

pytensor.config.floatX = "float32"
visits = np.log1p(np.arange(40) % 9)
spending = np.linspace(1, 5, 40, dtype="float32")

with pm.Model() as model:
    base = pm.Normal("base", 0, 5)
    slope = pm.Normal("slope")
    expected = base + slope * visits.astype("float32")
    pm.Normal("spending", expected, pm.HalfNormal("noise"), observed=spending)

opscope.dump(model, "model.yaml")
