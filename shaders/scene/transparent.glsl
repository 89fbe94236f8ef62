#pragma once
// The alpha that the transparent buffer is cleared to. The composite recovers opacity from it.
const float EMPTY_ALPHA = 1024.0;
