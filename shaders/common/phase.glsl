#pragma once

// The Henyey-Greenstein phase function (1941), scaled so that isotropic scattering gives 1.
float henyey_greenstein(float cosine, float g) {
    float spread = 1.0 + g * g - 2.0 * g * cosine;
    return (1.0 - g * g) * inversesqrt(spread) / spread;
}
