"""What weather does to people, machines, ground, water and radio.

Every function takes scalars or arrays, and refuses a value out of range with an `InputError`.
A name with `index` in it is a game index, and not for safety decisions; the UV index is the one
exception, and a published formula.
"""

from acron.effects.air import (
    TURBULENCE_CLASSES,
    air_density,
    density_altitude_m,
    edr_index,
    lapse_c,
    penman_monteith_mm_h,
    pressure_altitude_m,
    saturation_vapour_pressure_hpa,
    saturation_vapour_pressure_ice_hpa,
    turbulence_class,
    vapour_pressure_hpa,
    virtual_temperature_k,
    wet_bulb_c,
    wet_bulb_stull_c,
)
from acron.effects.events import event_draw
from acron.effects.fire import (
    FOREST_FUEL,
    GRASS_FUEL,
    Fire,
    fire_spread_index_mps,
    fuel_moisture_index_percent,
    persistence_index,
    smoke_dispersal_index,
)
from acron.effects.ground import (
    Frost,
    Route,
    avalanche_slope_index,
    cone_index_kpa,
    passability_index,
    stefan_depth_m,
)
from acron.effects.heat import wbgt_c
from acron.effects.machines import (
    SURFACES,
    engine_power_index,
    surface_state,
    traction_index,
    turbo_power_index,
)
from acron.effects.optics import (
    ground_excess_c,
    rain_extinction_per_m,
    refractive_structure,
    seeing_index,
    visibility_index,
)
from acron.effects.people import Hypoxia, useful_consciousness_s, uv_index, wind_chill_c
from acron.effects.radio import (
    ducting_index,
    flare_index_db,
    free_space_loss_db,
    ionospheric_absorption_index_db,
    knife_edge_loss_db,
    link_margin_db,
    path_loss_db,
    propagation_index,
    terrain_loss_db,
)
from acron.effects.summary import Assumptions, Report, report
from acron.effects.water import (
    SYNTHETIC_PORT,
    Constituent,
    Port,
    River,
    beaufort_number,
    tide_m,
    wave_height_m,
)

__all__ = [
    "FOREST_FUEL",
    "GRASS_FUEL",
    "SURFACES",
    "SYNTHETIC_PORT",
    "TURBULENCE_CLASSES",
    "Assumptions",
    "Constituent",
    "Fire",
    "Frost",
    "Hypoxia",
    "Port",
    "Report",
    "River",
    "Route",
    "air_density",
    "avalanche_slope_index",
    "beaufort_number",
    "cone_index_kpa",
    "density_altitude_m",
    "ducting_index",
    "edr_index",
    "engine_power_index",
    "event_draw",
    "fire_spread_index_mps",
    "flare_index_db",
    "free_space_loss_db",
    "fuel_moisture_index_percent",
    "ground_excess_c",
    "ionospheric_absorption_index_db",
    "knife_edge_loss_db",
    "lapse_c",
    "link_margin_db",
    "passability_index",
    "path_loss_db",
    "penman_monteith_mm_h",
    "persistence_index",
    "pressure_altitude_m",
    "propagation_index",
    "rain_extinction_per_m",
    "refractive_structure",
    "report",
    "saturation_vapour_pressure_hpa",
    "saturation_vapour_pressure_ice_hpa",
    "seeing_index",
    "smoke_dispersal_index",
    "stefan_depth_m",
    "surface_state",
    "terrain_loss_db",
    "tide_m",
    "traction_index",
    "turbo_power_index",
    "turbulence_class",
    "useful_consciousness_s",
    "uv_index",
    "vapour_pressure_hpa",
    "virtual_temperature_k",
    "visibility_index",
    "wave_height_m",
    "wbgt_c",
    "wet_bulb_c",
    "wet_bulb_stull_c",
    "wind_chill_c",
]
