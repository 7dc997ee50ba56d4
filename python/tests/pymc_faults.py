"""Models that are not finite at their initial point, each for one reason. A comment marks the line to blame."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Optional

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt

X = np.linspace(0.5, 2, 40)


@dataclass
class Fault:
    build: Callable[[], Any]
    variable: str
    index: Optional[list[int]]
    says: str


FAULTS: dict[str, Fault] = {}


def fault(variable: str, index: Optional[list[int]], says: str) -> Callable[[Callable[[], Any]], None]:
    return lambda build: FAULTS.update({build.__name__: Fault(build, variable, index, says)})


def spoilt(index: Any, value: float, array: Any = X) -> Any:
    copy = array.copy()
    copy[index] = value
    return copy


@fault("y", [17], "observation 17 of 'y' is -1, outside the support of Gamma")
def outside_support() -> None:
    pm.Gamma("y", pm.HalfNormal("k"), 1, observed=spoilt(17, -1))  # here


@fault("y", [3, 2], "observation [3, 2] of 'y' is 1.5, outside the support of Beta")
def outside_support_in_a_table() -> None:
    seen = pm.Data("seen", spoilt((3, 2), 1.5, np.full((8, 5), 0.5)))
    pm.Beta("y", pm.HalfNormal("a"), 2, observed=seen)  # here


@fault("y", [5], "observation 5 of 'y' is 12, outside the support of Binomial")
def more_successes_than_trials() -> None:
    pm.Binomial("y", 10, pm.Beta("p", 1, 1), observed=spoilt(5, 12, np.full(40, 3)))  # here


@fault("y", [30], "observation 30 of 'y' is 2, outside the support of Uniform")
def above_a_free_bound() -> None:
    pm.Uniform("y", 0, pm.HalfNormal("top"), observed=spoilt(30, 2, X / 10))  # here


@fault("y", [2], "observation 2 of 'y' is -3, outside the support of Poisson")
def outside_support_with_fixed_parameters() -> None:
    pm.Normal("z")
    pm.Poisson("y", 2, observed=[1, 2, -3])  # here


@fault("y", [4], "observation 4 of 'y'")
def counts_that_miss_their_total() -> None:
    counts = spoilt((4, 1), 9, np.full((6, 3), 2))
    pm.Multinomial("y", 6, pm.Dirichlet("p", np.ones(3)), observed=counts)  # here


@fault("y", [7], "observation 7 of 'y' is inf")
def infinite_observation() -> None:
    pm.Normal("y", pm.Normal("b"), 1, observed=spoilt(7, np.inf))  # here


@fault("y", [6], "observation 6 of 'y' is 0")
def impossible_observation() -> None:
    pm.Bernoulli("y", pt.clip(pm.HalfNormal("p") * spoilt(6, 3, X / 10), 0, 1), observed=np.zeros(40))  # here


@fault("x", [], "'x' is -1, outside the support of Exponential")
def start_outside_support() -> None:
    pm.Normal("z")
    pm.Exponential("x", 1, default_transform=None, initval=-1)  # here


@fault("y", [9], "'sigma' of 'y' is negative")
def negative_scale() -> None:
    pm.Normal("y", 0, pm.Normal("b", 1) * spoilt(9, -2), observed=X)  # here


@fault("y", [], "'sigma' of 'y' is 0")
def scale_that_starts_at_zero() -> None:
    pm.Normal("first", 0, pm.HalfNormal("s"))
    pm.Normal("y", 0, pm.Normal("b"), observed=X)  # here


@fault("y", None, "'sigma' of 'y' is negative (-1), but Normal needs sigma > 0")
def fixed_negative_scale() -> None:
    pm.Normal("y", pm.Normal("b"), -1, observed=X)  # here


@fault("y", [20], "'p' of 'y' is 1.25")
def probability_above_one() -> None:
    pm.Bernoulli("y", pm.Beta("p", 1, 1) * spoilt(20, 2.5, X / 2), observed=np.ones(40))  # here


@fault("y", None, "the parameters of 'y' are not valid")
def covariance_that_is_not_positive_definite() -> None:
    link = pm.Normal("link", 2)
    pm.MvNormal("y", np.zeros(2), pt.eye(2) + link * (1 - pt.eye(2)), observed=X.reshape(20, 2))  # here


@fault("y", [31], "covariate 31 is NaN")
def missing_covariate() -> None:
    mean = pm.Normal("b", 1) * spoilt(31, np.nan)  # here
    pm.Normal("y", mean, 1, observed=X)


@fault("y", [11, 1], "covariate [11, 1] is NaN")
def missing_in_a_design_matrix() -> None:
    mean = spoilt((11, 1), np.nan, np.ones((40, 3))) @ pm.Normal("b", 1, shape=3)  # here
    pm.Normal("y", mean, 1, observed=X)


@fault("mean", [3], "element 3 of the data 'dose' is inf")
def infinite_data() -> None:
    dose = pm.Data("dose", spoilt(3, np.inf))
    mean = pm.Deterministic("mean", pm.Normal("b", 1) * dose)  # here
    pm.Normal("y", mean, 1, observed=X)


@fault("y", [12], "this log")
def log_of_a_negative_number() -> None:
    mean = pt.log(pm.Normal("b", 1) * spoilt(12, -1))  # here
    pm.Normal("y", mean, 1, observed=X)


@fault("rate", [8], "this exp")
def overflow() -> None:
    rate = pm.Deterministic("rate", pt.exp(pm.Normal("b", 1) * spoilt(8, 900)))  # here
    pm.Normal("y", rate, 1, observed=X)


@fault("y", None, "the gradient through 'y' is NaN at this sqrt")
def gradient_of_a_distance() -> None:
    distance = pt.sqrt(pm.Normal("east") ** 2 + pm.Normal("north") ** 2)  # here
    pm.Normal("y", X * distance, 1, observed=X)


@fault("y", None, "the gradient through 'y' is NaN at this")
def gradient_of_a_power_of_zero() -> None:
    mean = (pm.HalfNormal("b") * spoilt(2, 0)) ** pm.Beta("power", 2, 2)  # here
    pm.Normal("y", mean, 1, observed=X)


@fault("order", None, "the Potential 'order' is -inf")
def broken_constraint() -> None:
    low, high = pm.Normal("low", 1), pm.Normal("high")
    pm.Potential("order", pt.switch(low < high, 0, -np.inf))  # here


@fault("y", None, "this log gives NaN in step 2")
def going_negative_in_a_loop() -> None:
    states, _ = pytensor.scan(lambda last: pt.log(last), outputs_info=pm.Normal("start", 2), n_steps=40)  # here
    pm.Normal("y", states, 1, observed=X)


@fault("cuts", [1], "element 1 of 'cuts' is -inf after its ordered transform")
def start_that_is_not_ordered() -> None:
    pm.Normal("z")
    pm.Normal("cuts", shape=3, transform=pm.distributions.transforms.ordered)  # here


@fault("s", [], "'s' is NaN after its log transform")
def start_outside_a_transform() -> None:
    pm.Normal("z")
    pm.HalfNormal("s", initval=-1)  # here


@fault("y", [13], "observation 13 of 'y' is 0, outside the support of LogNormal")
def zero_in_positive_data() -> None:
    pm.LogNormal("y", pm.Normal("b"), 1, observed=spoilt(13, 0))  # here


@fault("y", [0], "observation 0 of 'y' is -0.5, outside the support of Exponential")
def every_observation_outside_support() -> None:
    pm.Exponential("y", pm.HalfNormal("rate"), observed=-X)  # here


@fault("y", [3], "observation 3 of 'y' is 4, outside the support of Categorical")
def label_without_a_class() -> None:
    pm.Categorical("y", pm.Dirichlet("p", np.ones(4)), observed=[0, 1, 3, 4, 2])  # here


@fault("y", [2], "observation 2 of 'y' is -4, outside the support of Poisson")
def negative_count_in_data() -> None:
    counts = pm.Data("counts", np.array([1.0, 0, -4, 3]))
    pm.Poisson("y", pm.HalfNormal("rate"), observed=counts)  # here


@fault("y", [21], "observation 21 of 'y' is 7, outside the support of")
def beyond_a_truncation() -> None:
    pm.TruncatedNormal("y", pm.Normal("b"), 1, lower=0, upper=5, observed=spoilt(21, 7))  # here


@fault("y", [4], "'mu' of 'y' is negative")
def rate_without_a_link() -> None:
    pm.Poisson("y", pm.Normal("b", 1) * spoilt(4, -1), observed=np.ones(40))  # here


@fault("y", [], "'beta' of 'y' is negative")
def second_of_two_conditions() -> None:
    pm.Beta("y", pm.HalfNormal("a"), pm.Normal("b", -1), observed=X / 3)  # here


@fault("y", None, "the parameters of 'y' are not valid")
def bounds_in_the_wrong_order() -> None:
    pm.Uniform("y", pm.Normal("low", 3), pm.Normal("high"), observed=X)  # here


@fault("y", [14], "this log gives NaN at element 14, for -2")
def log_of_a_negative_covariate() -> None:
    dose = pt.log(spoilt(14, -2))  # here
    pm.Normal("y", pm.Normal("b", 1) * dose, 1, observed=X)


@fault("y", [5, 1], "is NaN, although the log-density is finite: covariate [5, 1] is NaN")
def missing_covariate_behind_a_switch() -> None:
    doses = spoilt((5, 1), np.nan, np.ones((40, 2)))
    effect = doses @ pm.Normal("b", 1, shape=2)  # here
    pm.Normal("y", pt.switch(np.isnan(doses).any(1), 0, effect), 1, observed=X)


@fault("penalty", [], "the Potential 'penalty' is NaN: this sqrt gives NaN")
def potential_of_a_negative_number() -> None:
    pm.Potential("penalty", pt.sqrt(pm.Normal("b", -1)))  # here


@fault("y", [8], "observation 8 of 'y'")
def outside_every_component() -> None:
    parts = pm.Gamma.dist(pm.HalfNormal("shape", shape=2), 1)
    pm.Mixture("y", pm.Dirichlet("w", np.ones(2)), parts, observed=spoilt(8, -1))  # here
