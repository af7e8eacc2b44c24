"""Every model, by the key that scripts, the command line and saved studies use."""

from mixwright.core.models import (
    anfis,
    decision_tree,
    elm,
    equations,
    fuzzy_gmdh,
    gmdh,
    knn,
    linear,
    random_forest,
    svr,
)
from mixwright.core.models.spec import ModelSpec

MODELS: dict[str, ModelSpec] = {
    "fuzzy-gmdh-hoa": fuzzy_gmdh.SPEC,
    "gmdh": gmdh.SPEC,
    "anfis": anfis.SPEC,
    "elm": elm.SPEC,
    "linear": linear.LINEAR,
    "elastic-net": linear.ELASTIC_NET,
    "knn": knn.SPEC,
    "decision-tree": decision_tree.SPEC,
    "random-forest": random_forest.SPEC,
    "svr": svr.SPEC,
    "abrams": equations.ABRAMS,
    "aci-209": equations.ACI_209,
    "gholampour": equations.GHOLAMPOUR,
    "abdollahzadeh": equations.ABDOLLAHZADEH,
}
