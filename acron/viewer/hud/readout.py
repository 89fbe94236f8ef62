"""The text of the HUD's main readout: time, weather, height and frame rate."""

from acron.climate.dat_file import COMPASS
from acron.physics.wind import from_deg
from acron.viewer.input.free_camera import FreeCamera
from acron.viewer.input.weather_controls import NOTICEABLE_RAIN_MM_H, WeatherControls
from acron.viewer.view import Rows
from acron.world import Snapshot, World


def readout(
    world: World,
    weather_controls: WeatherControls,
    camera: FreeCamera,
    lagging: bool,
    frames_per_s: float,
) -> tuple[str, Rows]:
    """Return a title and rows. The weather is at the camera, but the cloud cover is the site's."""
    snapshot = world.snapshot
    here = world.sample(camera.position_m)
    east_mps, north_mps, _ = here.wind_mps
    wind_mps = complex(east_mps, north_mps)
    falling_mm_h = here.precipitation_mm_h
    rain = f"{falling_mm_h:.1f} mm/h" if falling_mm_h >= NOTICEABLE_RAIN_MM_H else "none"
    if weather_controls.manual_rain_mm_h is not None:
        rain += ", manual"
    now = snapshot.local_time
    return f"{now:%H:%M}   {now.day} {now:%b}", [
        ("Clock", _clock(weather_controls, lagging)),
        ("Air", f"{round(here.air_c)} °C"),
        ("Wind", f"{abs(wind_mps):.0f} m/s from {compass(from_deg(wind_mps))}"),
        ("Cloud", f"{snapshot.site.cloud_cover:.0%} at the site"),
        ("Snow" if here.snow_mm_h > here.rain_mm_h else "Rain", rain),
        ("Visibility", distance(here.visibility_m) if here.visibility_m < 2e5 else "over 200 km"),
        ("Height", f"{distance(camera.above_ground_m)}, facing {compass(camera.bearing_deg)}"),
        *_metar(snapshot),
        ("Frames", f"{frames_per_s:.0f} a second"),
    ]


def _metar(snapshot: Snapshot) -> Rows:
    report = snapshot.metar
    if report is None:
        return []
    rows = [("METAR", report.title + (", fetch failed" if snapshot.metar_failure else ""))]
    return rows + [("" if at else "Unknown", name) for at, name in enumerate(report.unknown)]


def _clock(weather_controls: WeatherControls, lagging: bool) -> str:
    if weather_controls.paused:
        return "paused"
    speed = (
        "real time" if weather_controls.clock_speed == 1 else f"{weather_controls.clock_speed:g}x"
    )
    return f"{speed}, lagging" if lagging else speed


def compass(bearing_deg: float) -> str:
    return COMPASS[round(bearing_deg / 45) % len(COMPASS)]


def distance(metres: float) -> str:
    if metres < 999.5:
        return f"{metres:.0f} m"
    return f"{metres / 1000:.{1 if metres < 20_000 else 0}f} km"
