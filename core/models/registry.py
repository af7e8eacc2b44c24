"""Every model, by the key that scripts, the command line and saved studies use."""

from mixwright.core.models import (
    anfis,
    blend,
    decision_tree,
    elm,
    equations,
    fuzzy_gmdh,
    gaussian_process,
    gmdh,
    gradient_boosting,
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
    "gaussian-process": gaussian_process.SPEC,
    "gradient-boosting": gradient_boosting.SPEC,
    "blend": blend.SPEC,
    "abrams": equations.ABRAMS,
    "aci-209": equations.ACI_209,
    "gholampour": equations.GHOLAMPOUR,
    "abdollahzadeh": equations.ABDOLLAHZADEH,
}
