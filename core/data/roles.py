"""What a column means to concrete."""

from enum import StrEnum


class Role(StrEnum):
    """Several columns may share a role: two sands add up."""

    STRENGTH = "strength"

    AGE = "age"
    SPECIMEN = "specimen"
    CURING = "curing"

    CEMENT = "cement"
    FLY_ASH = "fly-ash"
    SLAG = "slag"
    SILICA_FUME = "silica-fume"
    GLASS_POWDER = "glass-powder"
    OTHER_ADDITION = "other-addition"
    WATER = "water"
    SUPERPLASTICIZER = "superplasticizer"
    OTHER_ADMIXTURE = "other-admixture"
    FINE_AGGREGATE = "fine-aggregate"
    RECYCLED_FINE = "recycled-fine"
    COARSE_AGGREGATE = "coarse-aggregate"
    RECYCLED_COARSE = "recycled-coarse"
    OTHER_MATERIAL = "other-material"

    BINDER = "binder"
    WATER_CEMENT = "water-cement"
    WATER_BINDER = "water-binder"
    ADDITION_SHARE = "addition-share"
    RECYCLED_SHARE = "recycled-share"
    ADMIXTURE_DOSE = "admixture-dose"
    OTHER_PROPORTION = "other-proportion"

    PARTICLE_SIZE = "particle-size"
    PROPERTY = "property"
    CATEGORY = "category"

    MIX_CODE = "mix-code"
    BATCH = "batch"
    CAST_DATE = "cast-date"
    TEST_DATE = "test-date"
    SOURCE = "source"
    REPLICATE = "replicate"
    OTHER_RESULT = "other-result"
    REFERENCE = "reference"


ADDITIONS = (Role.FLY_ASH, Role.SLAG, Role.SILICA_FUME, Role.GLASS_POWDER, Role.OTHER_ADDITION)
ADMIXTURES = (Role.SUPERPLASTICIZER, Role.OTHER_ADMIXTURE)
AGGREGATES = (Role.FINE_AGGREGATE, Role.RECYCLED_FINE, Role.COARSE_AGGREGATE, Role.RECYCLED_COARSE)
MATERIALS = (Role.CEMENT, *ADDITIONS, Role.WATER, *ADMIXTURES, *AGGREGATES, Role.OTHER_MATERIAL)

# Totals and ratios: they follow from the masses, or stand in for masses that the file lacks.
PROPORTIONS = (
    Role.BINDER,
    Role.WATER_CEMENT,
    Role.WATER_BINDER,
    Role.ADDITION_SHARE,
    Role.RECYCLED_SHARE,
    Role.ADMIXTURE_DOSE,
    Role.OTHER_PROPORTION,
)

# How a mix was tested. These never separate one mix from another.
CONDITIONS = (Role.AGE, Role.SPECIMEN, Role.CURING)
